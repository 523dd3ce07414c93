import assert from 'node:assert/strict';
import { it } from 'node:test';
import { invalid, listRoutes, notFound, ok, refused, requestHead, suite, writeRaw } from '../support/index.mjs';
import { FUNDS, SENDER, packetApp, send } from '../support/packets.mjs';

const MEBIBYTE = 1024 * 1024;

/** A good credit, with `field` set to a piece of JSON text, or left out. */
function creditWith(field, json) {
  const fields = { command_id: '"c"', user_id: '1', asset: '"COIN"', amount: '10', [field]: json };
  const members = Object.entries(fields).filter(([, value]) => value !== undefined);
  return `{${members.map(([name, value]) => `"${name}":${value}`).join(',')}}`;
}

const notWholeNumbers = [
  '1.5',
  '"1.5"',
  '1e400',
  '""',
  '"ten"',
  '"10 coins"',
  '"0x10"',
  'true',
  '[10]',
  '{}',
  'null',
  undefined,
];
const badValues = {
  amount: [...notWholeNumbers, '0', '-1', '9007199254740992', '18446744073709551626', '9007199254740990.5'],
  user_id: [...notWholeNumbers, '0', '-1', '9223372036854775808', '"9223372036854775808"'],
  command_id: [
    '""',
    `"${'x'.repeat(129)}"`,
    `"${'红'.repeat(43)}"`,
    '"a\\u0000b"',
    '5',
    'true',
    '["c"]',
    'null',
    undefined,
  ],
  asset: ['""', '5', undefined],
  scope: ['-1', '0.5'],
  reason: [`"${'x'.repeat(257)}"`, '"\\u0000"', '{}'],
  amuont: ['10'],
};

const notUtf8 = (...bytes) => Buffer.from(creditWith('reason', `"${String.fromCharCode(...bytes)}"`), 'latin1');
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const malformedBodies = [
  ...['', '{', 'null', '[]', '"text"', '10', "{'amount':1}", '\0', 'amount=10'],
  creditWith('amount', '10').slice(0, -1),
  `${creditWith('amount', '10')} trailing`,
  ...['10,', 'NaN', '010', '+10', '10 /* coins */'].map((json) => creditWith('amount', json)),
  ...['"\\ud800"', '"line\nbreak"', nested(100_000)].map((json) => creditWith('reason', json)),
  ...[notUtf8(0xff), notUtf8(0xc0, 0x80), notUtf8(0xed, 0xa0, 0x80), notUtf8(0xe7, 0xba)],
  '{"a":'.repeat(100_000),
];

suite('bad input', (site) => {
  /** Runs `attempts` in a new app, then shows that they paid nothing and did not use up their command id. */
  async function changesNothing(attempts) {
    const app = await site.newApp();
    await attempts(app, (body) => app.backend.post('wallet/credit', body));
    assert.equal((await ok(app.backend.post('wallet/credit', creditWith('amount', '3')))).balance_after, 3);
    await app.expectEvents('wallet.credited', 1);
  }

  for (const [field, values] of Object.entries(badValues)) {
    it(`in ${field} is refused by name`, () =>
      changesNothing(async (app, credit) => {
        for (const json of values)
          assert.match(await invalid(credit(creditWith(field, json))), new RegExp(field), json);
      }));
  }

  it('that is not a JSON object in UTF-8 is refused', () =>
    changesNothing(async (app, credit) => {
      for (const body of malformedBodies) await invalid(credit(body));
    }));

  it('in a path or a query is refused', () =>
    changesNothing(async ({ backend }) => {
      const users = ['0', '-1', 'abc', '1.5', '9223372036854775808'].map((user) => `users/${user}/wallet`);
      const rooms = ['%00', '%ff', '%', '%zz'].map((room) => `rooms/${room}`);
      const queries = [
        'page=0',
        'page=-1',
        'page=x',
        'page=2147483648',
        'page_size=0',
        'page_size=101',
        'asset=%00',
        'asset=%ff',
        'pgae=2',
      ];
      for (const path of [...users, ...rooms, ...queries.map((query) => `users/1/wallet/entries?${query}`)]) {
        await invalid(backend.get(path));
      }
    }));

  it('in the address that a backend states for a player is refused', async () => {
    const app = await packetApp(site);
    await invalid(send(app.backendFor(SENDER), { client_ip: 'somewhere' }));
    await ok(send(app.backendFor(SENDER), { client_ip: '2001:db8::1', level: 3, channel: 'ios', device_id: 'phone' }));
  });

  it('cannot name one user in the path and another in the body', async () => {
    const app = await packetApp(site);
    await invalid(send(app.backendFor(2), { user_id: SENDER }));
    assert.equal(await app.balance(SENDER), FUNDS);
  });

  it('of over a mebibyte is refused before it is sent, or as it arrives', () =>
    changesNothing(async (app, credit) => {
      const head = (headers) =>
        requestHead('POST /api/v1/server/wallet/credit', { ...app.backend.headers, ...headers });
      const padded = creditWith('amount', '10').padEnd(MEBIBYTE + 1);
      const chunked = `${head({ 'transfer-encoding': 'chunked' })}${padded.length.toString(16)}\r\n${padded}\r\n0\r\n\r\n`;
      for (const text of [head({ 'content-length': 2 ** 40 }), chunked]) {
        assert.match(await writeRaw(site.server, text).closed, /^HTTP\/1.1 413 .*"TOO_LARGE"/s);
      }
      await refused(credit(padded), 413, 'TOO_LARGE');
      await ok(app.backend.put('rooms/large', '{}'.padEnd(MEBIBYTE)));
    }));

  it('of over 64 KiB is refused from a player', async () => {
    const app = await site.newApp();
    const report = (size) => app.player(1).post('/api/tasks/report-event', '{"event_type":"login"}'.padEnd(size));
    assert.equal((await report(64 * 1024)).status, 200);
    await refused(report(64 * 1024 + 1), 413, 'TOO_LARGE');
  });

  it('with over 16 KiB of headers is refused', async () => {
    const app = await site.newApp();
    await ok(
      app
        .player(1)
        .with({ cookie: 'x'.repeat(12_000) })
        .get('wallet'),
    );
    await refused(
      app
        .player(1)
        .with({ cookie: 'x'.repeat(17_000) })
        .get('wallet'),
      413,
      'TOO_LARGE',
    );
  });

  it('that is not HTTP is refused', async () => {
    const badLength = requestHead('POST /api/v1/server/tokens', { 'content-length': -1 });
    for (const text of ['hello there\r\n\r\n', '\x16\x03\x01\r\n\r\n', badLength]) {
      assert.match(await writeRaw(site.server, text).closed, /^HTTP\/1.1 400 .*"INVALID_ARGUMENT"/s);
    }
  });

  it("from a player is refused too, though a player's unknown fields are ignored", async () => {
    const app = await packetApp(site);
    const player = app.player(SENDER);
    const changes = [
      { packet_type: undefined },
      { split: 'unfair' },
      { total_amount: 99.5 },
      { packet_count: 2 ** 32 + 5 },
      { packet_count: -5 },
    ];
    for (const change of changes) await invalid(send(player, change));
    await invalid(send(player, { extra: JSON.parse(nested(40)) }));
    assert.equal(await app.balance(SENDER), FUNDS);
    await ok(send(player, { extra: JSON.parse(nested(20)) }));
    await ok(player.get('wallet', { cache_buster: 1 }));
  });

  it('is refused by every route that takes JSON', async () => {
    const app = await site.newApp();
    const routes = (await listRoutes(site.server)).filter(
      ({ operation }) => operation.requestBody?.content['application/json'],
    );
    for (const { name, method, path, caller } of routes) {
      const client = caller === 'player' ? app.player(1) : app.admin;
      for (const body of ['{"a":', '[]', `{"a":${nested(40)}}`]) await invalid(client.request(method, path, body));
      if (caller !== 'player')
        assert.match(await invalid(client.request(method, path, { mistyped: 1 })), /mistyped/, name);
    }
  });

  it('in an unknown route or method gets the envelope', async () => {
    const app = await site.newApp();
    await notFound(app.player(1).get('no-such-route'));
    await refused(app.player(1).delete('wallet'), 405, 'METHOD_NOT_ALLOWED');
  });
});
