import assert from 'node:assert/strict';
import { it } from 'node:test';
import {
  assertFields,
  command,
  eventually,
  install,
  invalid,
  ok,
  pluck,
  range,
  refused,
  suite,
} from '../support/index.mjs';
import { ROOM, SENDER, claim, newPacket, packetApp } from '../support/packets.mjs';

/** Waits until the feed holds exactly these types, in this order, and returns the events. */
function feedOf(app, types) {
  return eventually(async () => {
    const events = await app.events();
    assert.deepEqual(pluck(events, 'event_type'), types);
    return events;
  });
}

suite('the feed', (site) => {
  it('tells of each change to a wallet, and of no refusal or replay', async () => {
    const app = await site.newApp();
    const credit = await app.credit(1, 100, { command_id: 'order', label: 'recharge' });
    await app.credit(1, 100, { command_id: 'order', label: 'recharge' });
    await refused(app.move('debit', { user_id: 1, amount: 101 }), 409, 'INSUFFICIENT_BALANCE');
    const { transaction_id } = await ok(app.move('debit', { user_id: 1, amount: 10 }));
    await ok(app.move('transfer', { from_user_id: 1, to_user_id: 2, amount: 20 }));
    await ok(app.backend.post('wallet/reverse', command({ transaction_id })));
    await ok(app.admin.post('wallet/adjust', command({ user_id: 1, asset: 'COIN', delta: 5, reason: 'goodwill' })));
    await app.freeze(1);
    await app.freeze(1, false);

    const moves = ['credited', 'debited', 'transferred', 'reversed', 'adjusted'].map((name) => `wallet.${name}`);
    const events = await feedOf(app, [...moves, 'user.frozen', 'user.thawed']);
    assertFields(events[0], {
      ...credit,
      user_id: 1,
      asset: 'COIN',
      amount: 100,
      command_id: 'order',
      label: 'recharge',
    });
    assertFields(events[2], { user_id: 1, to_user_id: 2, amount: 20 });
    assertFields(events[3], { reversed_transaction_id: transaction_id });
    assertFields(events[5], { user_id: 1, packet_id: undefined });
    assert.equal(new Set(pluck(events, 'event_id')).size, events.length);
    assert.deepEqual(await app.events(), events);
  });

  it("tells a packet's story, with all that a banner needs", async () => {
    const app = await packetApp(site);
    const packet = await newPacket(app, { packet_count: 1, greeting: 'hi' });
    await ok(claim(app.player(2), packet));
    const types = ['wallet.credited', 'red_packet.created', 'red_packet.claimed', 'red_packet.finished'];
    const [, created, claimed, finished] = await feedOf(app, types);
    const banner =
      'packet_id packet_type sender_user_id room_id region_id total_amount packet_count open_at_ms expires_at_ms created_at_ms greeting';
    assertFields(created, Object.fromEntries(banner.split(' ').map((field) => [field, packet[field]])));
    assertFields(claimed, { packet_id: packet.packet_id, user_id: 2, amount: 100, remaining_count: 0 });
    assertFields(finished, { packet_id: packet.packet_id, room_id: ROOM });
  });

  it('marks small packets and those of members-only rooms as not for a banner', async () => {
    const app = await packetApp(site, { banner_min_amount: 100 });
    await newPacket(app, { total_amount: 99 });
    await newPacket(app);
    await ok(app.backend.put(`rooms/${ROOM}`, { members_only: true }));
    await ok(app.backend.put(`rooms/${ROOM}/members/${SENDER}`));
    await newPacket(app);
    assert.deepEqual(pluck(await app.expectEvents('red_packet.created', 3), 'banner'), [false, true, false]);
  });

  it('resumes from a cursor, also from one in the middle of a batch or at the end', async () => {
    const app = await site.newApp();
    await Promise.all(range(1, 30).map((user) => app.credit(user, 1)));
    const all = await app.expectEvents('wallet.credited', 30);
    let after = '';
    for (const start of [0, 7, 14, 21, 28, 35]) {
      const page = await ok(app.backend.get('events', { after, limit: 7 }));
      assert.deepEqual(page.items, all.slice(start, start + 7));
      after = page.next_cursor;
    }
    await app.credit(31, 1);
    await eventually(async () =>
      assert.deepEqual(pluck((await ok(app.backend.get('events', { after }))).items, 'user_id'), [31]),
    );
  });

  it('refuses a cursor older than what is kept', async (t) => {
    const own = await install(t, site.target);
    const app = own.defaultApp();
    const { next_cursor: after } = await ok(app.backend.get('events'));
    await app.credit(1, 1);
    await app.expectEvents('wallet.credited', 1);
    // What pruning leaves behind, a week later.
    await own.sql('DELETE FROM events; UPDATE event_heads SET pruned_through = last_number');
    await refused(app.backend.get('events', { after }), 410, 'CURSOR_EXPIRED');
    assert.deepEqual(await app.events(), []);
  });

  it('refuses a cursor that it never gave', async () => {
    const app = await site.newApp();
    for (const after of ['nonsense', '-1', '9'.repeat(40)]) await invalid(app.backend.get('events', { after }));
  });
});
