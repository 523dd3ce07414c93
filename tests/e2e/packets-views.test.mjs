import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertFields, notFound, ok, pluck, sleepPast, suite, sum, toJson } from '../support/index.mjs';
import {
  REGION,
  ROOM,
  SENDER,
  claim,
  configure,
  inspect,
  newPacket,
  packetApp,
  reaches,
  send,
  view,
} from '../support/packets.mjs';

const idsIn = async (pending) => pluck((await ok(pending)).packets, 'packet_id');

async function claimInTurn(app, packet, users) {
  const amounts = [];
  for (const user of users) amounts.push((await ok(claim(app.player(user), packet))).claim.amount);
  return amounts;
}

/** An app with a packet in each lasting status, sent in the order given and at distinct times. */
async function appWithPackets(site) {
  const app = await packetApp(site, { expire_seconds: 1 });
  const refunded = await newPacket(app);
  await configure(app, { expire_seconds: 300, delayed_open_seconds: 100 });
  const packets = { refunded };
  for (const [name, fields] of Object.entries({
    finished: { packet_count: 1 },
    active: {},
    waiting: { packet_type: 'delayed' },
  })) {
    await sleepPast(Date.now());
    packets[name] = await newPacket(app, fields);
  }
  await ok(claim(app.player(2), packets.finished));
  await reaches(app, refunded, 'refunded');
  const ids = (...names) => names.map((name) => packets[name].packet_id);
  return { app, packets, ids };
}

suite('looking at packets', (site) => {
  it('shows a player their own claim only, and the sender all', async () => {
    const app = await packetApp(site);
    const packet = await newPacket(app);
    const amounts = await claimInTurn(app, packet, [3, 2]);
    const progress = { status: 'active', claimed_count: 2, remaining_count: 3, remaining_amount: 100 - sum(amounts) };

    const own = await view(app.player(2), packet);
    assertFields(own, { ...progress, claimed_by_viewer: true, viewer_claim_amount: amounts[1] });
    assert.deepEqual(
      own.claims.map((each) => [each.user_id, each.amount]),
      [[2, amounts[1]]],
    );
    assertFields(await view(app.player(4), packet), {
      ...progress,
      claimed_by_viewer: false,
      viewer_claim_amount: 0,
      claims: [],
    });

    const all = await view(app.player(SENDER), packet);
    assert.deepEqual([pluck(all.claims, 'user_id'), pluck(all.claims, 'amount')], [[3, 2], amounts]);
    assert.ok(all.claims.every((each) => !each.best_luck && !each.transaction_id));
  });

  it('shows everyone every claim when the config says so, in pages, with the best luck', async () => {
    const app = await packetApp(site, { show_all_amounts: true });
    const packet = await newPacket(app);
    const users = [6, 5, 4, 3, 2];
    const amounts = await claimInTurn(app, packet, users);
    const pages = await Promise.all(
      [1, 2, 3].map((page) => ok(app.player(9).get(`red-packets/${packet.packet_id}`, { page, page_size: 2 }))),
    );
    assertFields(pages[2], { total: 5, page: 3, page_size: 2 });
    const claims = pages.flatMap((page) => page.packet.claims);
    assert.deepEqual(pluck(claims, 'amount'), amounts);
    assert.deepEqual(
      pluck(
        claims.filter((each) => each.best_luck),
        'user_id',
      ),
      [users[amounts.indexOf(Math.max(...amounts))]],
    );
  });

  it('never shows the shares that are still to be claimed', async () => {
    const app = await packetApp(site, { show_all_amounts: true });
    await app.credit(SENDER, 1e12);
    const sent = await send(app.player(SENDER), { total_amount: 1e12, packet_count: 3 });
    const { packet } = await ok(sent);
    const answers = await Promise.all([
      app.player(SENDER).get(`red-packets/${packet.packet_id}`),
      app.player(SENDER).get('red-packets/sent'),
      app.admin.get(`activity/red-packets/${packet.packet_id}`),
    ]);
    const shown = [
      sent.text,
      ...pluck(answers, 'text'),
      toJson(await app.expectEvents('red_packet.created', 1)),
    ].join();
    for (const share of await claimInTurn(app, packet, [2, 3, 4]))
      assert.doesNotMatch(shown, new RegExp(`\\b${share}\\b`));
  });

  it("lists a room's packets newest first, with waiting ones among the active", async () => {
    const { app, ids } = await appWithPackets(site);
    const list = (query) => app.player(2).get(`rooms/${ROOM}/red-packets`, query);
    assert.deepEqual(await idsIn(list({ status: 'active' })), ids('waiting', 'active'));
    assert.deepEqual(await idsIn(list({ status: 'waiting_open' })), ids('waiting'));
    assert.deepEqual(await idsIn(list({ status: 'finished' })), ids('finished'));
    assert.deepEqual(await idsIn(list({ status: 'refunded' })), ids('refunded'));
    assert.deepEqual(await idsIn(list({ page: 2, page_size: 3 })), ids('refunded'));
    const all = await ok(list());
    assertFields(all, { total: 4, page: 1, page_size: 20 });
    assert.deepEqual(pluck(all.packets, 'status'), ['waiting_open', 'active', 'finished', 'refunded']);
    assert.deepEqual(pluck(all.packets, 'claimed_by_viewer'), [false, false, true, false]);
  });

  it('lists the packets that a player sent and won', async () => {
    const { app, packets, ids } = await appWithPackets(site);
    const [amount] = await claimInTurn(app, packets.active, [2]);
    assert.deepEqual(
      await idsIn(app.player(SENDER).get('red-packets/sent')),
      ids('waiting', 'active', 'finished', 'refunded'),
    );
    assert.deepEqual(await idsIn(app.player(2).get('red-packets/sent')), []);
    assert.deepEqual(await idsIn(app.player(SENDER).get('red-packets/won')), []);
    assert.deepEqual(await idsIn(app.admin.get('users/2/red-packets/won')), ids('active', 'finished'));
    assert.deepEqual(pluck((await ok(app.player(2).get('red-packets/won'))).packets, 'viewer_claim_amount'), [
      amount,
      100,
    ]);
  });

  it('lets an operator search by id, sender, room, region, type, status and time', async () => {
    const { app, packets, ids } = await appWithPackets(site);
    await ok(app.backend.put('rooms/annex', { region_id: 0 }));
    packets.annex = (await ok(send(app.player(2), { room: 'annex' }))).packet;
    const searches = [
      [{}, ids('annex', 'waiting', 'active', 'finished', 'refunded')],
      [{ packet_id: packets.active.packet_id }, ids('active')],
      [{ packet_id: 'rp_unknown' }, []],
      [{ sender_user_id: 2 }, ids('annex')],
      [{ room_id: 'annex' }, ids('annex')],
      [{ room_id: "' OR ''='" }, []],
      [{ region_id: 0 }, ids('annex')],
      [{ packet_type: 'delayed' }, ids('waiting')],
      [{ status: 'waiting_open' }, ids('waiting')],
      [{ status: 'refunded' }, ids('refunded')],
      [{ status: 'active', packet_type: 'normal', region_id: REGION }, ids('active')],
      [
        { created_start_ms: packets.finished.created_at_ms, created_end_ms: packets.waiting.created_at_ms },
        ids('active', 'finished'),
      ],
    ];
    for (const [query, expected] of searches) {
      const { packets: found, total } = await ok(app.admin.get('activity/red-packets', query));
      assert.deepEqual(
        { query, total, ids: pluck(found, 'packet_id') },
        { query, total: expected.length, ids: expected },
      );
    }
  });

  it('shows an operator the transaction behind the send and each claim', async () => {
    const app = await packetApp(site);
    const packet = await newPacket(app);
    await claimInTurn(app, packet, [2, 3]);
    const detail = await inspect(app, packet);
    const latest = await Promise.all([SENDER, 2, 3].map(async (user) => (await app.entries(user))[0]));
    assert.deepEqual(pluck([detail, ...detail.claims], 'transaction_id'), pluck(latest, 'transaction_id'));
    await notFound(app.admin.get('activity/red-packets/rp_unknown'));
  });
});
