import assert from 'node:assert/strict';
import { it } from 'node:test';
import {
  assertFields,
  awayFromMidnight,
  command,
  install,
  ok,
  pluck,
  range,
  refused,
  suite,
} from '../support/index.mjs';
import {
  FUNDS,
  ROOM,
  SENDER,
  claim,
  configure,
  inspect,
  newPacket,
  packetApp,
  reaches,
  send,
} from '../support/packets.mjs';

const conflict = (pending) => refused(pending, 409, 'REQUEST_CONFLICT');

/** The part of an answer that a replay must repeat. */
async function outcome(pending) {
  return { ...(await ok(pending)), server_time_ms: undefined };
}

suite('a command id', (site) => {
  const requests = {
    credit: { user_id: 1, amount: 10 },
    debit: { user_id: 1, amount: 10 },
    transfer: { from_user_id: 1, to_user_id: 2, amount: 10 },
  };
  for (const [operation, fields] of Object.entries(requests)) {
    it(`makes a ${operation} once, and refuses another payload`, async () => {
      const app = await site.newApp();
      await app.credit(1, 100);
      const request = command(fields);
      const first = await ok(app.move(operation, request));
      await app.credit(1, 1000);
      assert.deepEqual(await ok(app.move(operation, request)), first);
      for (const change of [{ amount: 11 }, { label: 'gift' }, { reason: 'why' }]) {
        await conflict(app.move(operation, { ...request, ...change }));
      }
      assert.equal((await app.entries(1)).length, 3);
    });
  }

  it('compares payloads by meaning, not by spelling', async () => {
    const app = await site.newApp();
    const first = await app.credit(1, 10, { command_id: 'a' });
    const respelled = '{ "amount": "10", "asset": "COIN", "user_id": "1", "command_id": "\\u0061" }';
    assert.deepEqual(await ok(app.backend.post('wallet/credit', respelled)), first);
  });

  it('is compared exactly', async () => {
    const app = await site.newApp();
    const ids = [
      'key',
      'KEY',
      'key ',
      'k\u00e9y',
      'ke\u0301y',
      '🧧',
      '🎁',
      `${'x'.repeat(127)}1`,
      `${'x'.repeat(127)}2`,
    ];
    for (const command_id of ids) await app.credit(1, 1, { command_id });
    assert.equal(await app.balance(1), ids.length);
  });

  it("is the app's for a backend, across users and operations", async () => {
    const [app, other] = await Promise.all([site.newApp(), site.newApp()]);
    const request = command({ user_id: 1, amount: 10 });
    const first = await ok(app.move('credit', request));
    await conflict(app.move('credit', { ...request, user_id: 2 }));
    await conflict(app.move('debit', request));
    const secondKey = app.client('/api/v1/server/', (await app.newKey(['wallet'])).secret);
    assert.deepEqual(await ok(secondKey.post('wallet/credit', { ...request, asset: 'COIN' })), first);
    assert.equal((await other.credit(1, 7, { command_id: request.command_id })).balance_after, 7);
  });

  it("is a player's own, apart from other players' and the backend's", async () => {
    const app = await packetApp(site);
    const shared = { command_id: 'shared' };
    await app.credit(2, 1, shared);
    const packet = await newPacket(app, shared);
    await ok(claim(app.player(2), packet, shared));
    await ok(claim(app.player(3), packet, shared));
    await conflict(claim(app.player(SENDER), packet, shared));
    await conflict(claim(app.player(2), await newPacket(app), shared));
    assert.equal((await inspect(app, packet)).claimed_count, 2);
  });

  it('is shared by every route that acts for the player', async () => {
    const app = await packetApp(site);
    const sending = command({ packet_type: 'normal', total_amount: 100, packet_count: 5 });
    const sent = await outcome(send(app.player(SENDER), sending));
    const { packet_id } = sent.packet;
    assert.deepEqual(await outcome(app.player(SENDER).post(`rooms/${ROOM}/red-packets/create`, sending)), sent);
    assert.deepEqual(await outcome(send(app.backendFor(SENDER), sending)), sent);
    const flat = await ok(app.backend.post('red-packets', { ...sending, sender_user_id: SENDER, room_id: ROOM }));
    assertFields(flat, { packet_id, balance_after: 900 });

    const claiming = command();
    const won = await outcome(claim(app.player(2), sent.packet, claiming));
    assert.deepEqual(await outcome(claim(app.backendFor(2), sent.packet, claiming)), won);
    const { claim_id, amount, created_at_ms } = won.claim;
    assert.deepEqual(await ok(claim(app.backend, sent.packet, { ...claiming, user_id: 2 })), {
      claim_id,
      packet_id,
      amount,
      claimed_at_ms: created_at_ms,
      balance_after: amount,
    });
    assert.deepEqual([await app.balance(SENDER), await app.balance(2)], [900, amount]);
  });

  it('sends one packet, and refuses any other under the same id', async () => {
    const app = await packetApp(site);
    await ok(app.backend.put('rooms/other', { region_id: 1 }));
    const request = command();
    await newPacket(app, request);
    const changes = {
      total_amount: 101,
      packet_count: 6,
      packet_type: 'delayed',
      split: 'equal',
      greeting: 'hi',
      room: 'other',
    };
    for (const [field, value] of Object.entries(changes))
      await conflict(send(app.player(SENDER), { ...request, [field]: value }));
    assert.equal(await app.balance(SENDER), 900);
  });

  it('is not used up by a refusal', async () => {
    await awayFromMidnight();
    const app = await packetApp(site, { daily_send_limit: 2 });
    const [player, request] = [app.player(2), command()];
    await refused(send(player, request), 409, 'INSUFFICIENT_BALANCE');
    await app.credit(2, 1000);
    assert.deepEqual(await outcome(send(player, request)), await outcome(send(player, request)));
    assert.equal((await ok(player.get('red-packets/sent'))).total, 1);
    await ok(send(player));
    await refused(send(player), 429, 'DAILY_SEND_LIMIT_REACHED');
  });

  it('gets one answer when its retries race', async () => {
    const app = await site.newApp();
    const request = command();
    const answers = await Promise.all(range(0, 50).map(() => app.credit(1, 10, request)));
    assert.equal(new Set(pluck(answers, 'transaction_id')).size, 1);
    assert.equal(await app.balance(1), 10);
  });

  it("cannot block a packet's refund", async () => {
    const app = await packetApp(site, { expire_seconds: 2 });
    const packet = await newPacket(app);
    const taken = { command_id: `red_packet_refund:${packet.packet_id}` };
    await app.credit(SENDER, 1, taken);
    const second = await newPacket(app, taken);
    await Promise.all([packet, second].map((each) => reaches(app, each, 'refunded')));
    assert.equal(await app.balance(SENDER), FUNDS + 1);
  });

  it('gets the first answer after a change of settings and a restart', async (t) => {
    const own = await install(t, site.target);
    const app = await packetApp(own);
    const [crediting, sending, claiming] = [command(), command({ packet_count: 1 }), command()];
    const packet = await newPacket(app, sending);
    const replay = async () => [
      await app.credit(3, 10, crediting),
      await outcome(send(app.player(SENDER), sending)),
      await outcome(claim(app.player(2), packet, claiming)),
    ];
    const first = await replay();
    await configure(app, {
      enabled: false,
      daily_send_limit: 0,
      expire_seconds: 9,
      custom_max_amount: 0,
      custom_max_count: 0,
    });
    await own.server.restart();
    assert.deepEqual(await replay(), first);
    assert.deepEqual(await Promise.all([SENDER, 2, 3].map((user) => app.balance(user))), [900, 100, 10]);
  });
});
