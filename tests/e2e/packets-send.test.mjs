import assert from 'node:assert/strict';
import { it } from 'node:test';
import {
  MAX_AMOUNT,
  assertFields,
  awayFromMidnight,
  countCodes,
  install,
  invalid,
  ok,
  pluck,
  range,
  refused,
  suite,
} from '../support/index.mjs';
import {
  FUNDS,
  REGION,
  ROOM,
  SENDER,
  claim,
  configure,
  inspect,
  newPacket,
  packetApp,
  send,
  view,
} from '../support/packets.mjs';

const tiersOnly = { count_tiers: [5, 200], amount_tiers: [100, 5000], custom_max_amount: 0, custom_max_count: 0 };

suite('sending a packet', (site) => {
  it('takes the coins and opens a normal packet at once', async () => {
    const app = await packetApp(site, { delayed_open_seconds: 30 });
    const { packet, balance_after, server_time_ms } = await ok(send(app.player(SENDER), { greeting: '恭喜发财' }));
    assertFields(packet, { packet_type: 'normal', split: 'lucky', status: 'active', greeting: '恭喜发财' });
    assertFields(packet, { total_amount: 100, packet_count: 5, remaining_amount: 100, remaining_count: 5 });
    assertFields(packet, { sender_user_id: SENDER, room_id: ROOM, region_id: REGION });
    assertFields(packet, { open_at_ms: packet.created_at_ms, expires_at_ms: packet.created_at_ms + 300_000 });
    assert.ok(server_time_ms >= packet.created_at_ms);
    assert.equal(balance_after, 900);
    const entry = {
      biz_type: 'red_packet_create',
      delta: -100,
      counterparty_kind: 'packet',
      counterparty_id: packet.packet_id,
    };
    assertFields((await app.entries(SENDER))[0], entry);
  });

  it("takes a delayed packet's coins at once, and counts its expiry from creation", async () => {
    const app = await packetApp(site, { delayed_open_seconds: 30 });
    const packet = await newPacket(app, { packet_type: 'delayed' });
    const created = packet.created_at_ms;
    assertFields(packet, { status: 'waiting_open', open_at_ms: created + 30_000, expires_at_ms: created + 300_000 });
    assert.equal(await app.balance(SENDER), 900);
  });

  it('with no delay set makes a delayed packet that is already open', async () => {
    const packet = await newPacket(await packetApp(site), { packet_type: 'delayed' });
    assertFields(packet, { packet_type: 'delayed', status: 'active', open_at_ms: packet.created_at_ms });
  });

  it('is refused in a fixed order, and a refusal changes nothing', async () => {
    const app = await packetApp(site, tiersOnly);
    const player = app.player(SENDER);
    await ok(send(player, { command_id: 'used' }));
    await configure(app, { enabled: false, daily_send_limit: 0 });

    // The request starts with every fault, and each step mends only the one just reported.
    const request = { packet_type: 'huge', command_id: 'used', room: 'nowhere', total_amount: 7, packet_count: 8 };
    const steps = [
      [400, 'INVALID_ARGUMENT', { packet_type: 'normal' }],
      [409, 'REQUEST_CONFLICT', { command_id: 'new' }],
      [409, 'RED_PACKET_DISABLED', {}, { enabled: true }],
      [404, 'NOT_FOUND', { room: ROOM }],
      [400, 'INVALID_AMOUNT_TIER', { total_amount: 100 }],
      [400, 'INVALID_COUNT_TIER', { packet_count: 200 }],
      [400, 'RED_PACKET_AMOUNT_TOO_SMALL', { total_amount: 5000 }],
      [429, 'DAILY_SEND_LIMIT_REACHED', {}, { daily_send_limit: 2 }],
      [409, 'INSUFFICIENT_BALANCE', {}],
    ];
    for (const [status, code, requestMend, configMend] of steps) {
      await refused(send(player, request), status, code);
      Object.assign(request, requestMend);
      if (configMend) await configure(app, configMend);
    }
    assert.equal(await app.balance(SENDER), 900);
    assert.equal((await ok(app.admin.get('activity/red-packets'))).total, 1);
    await app.credit(SENDER, 4100);
    assert.equal((await ok(send(player, request))).balance_after, 0);
  });

  it('allows custom sizes up to the limits, besides the tiers', async () => {
    const app = await packetApp(site, { ...tiersOnly, custom_max_amount: 50, custom_max_count: 3 });
    await newPacket(app, { total_amount: 50, packet_count: 3 });
    await newPacket(app, { total_amount: 100, packet_count: 5 });
    await refused(send(app.player(SENDER), { total_amount: 51, packet_count: 3 }), 400, 'INVALID_AMOUNT_TIER');
    await refused(send(app.player(SENDER), { total_amount: 50, packet_count: 4 }), 400, 'INVALID_COUNT_TIER');
  });

  it('allows 100,000 shares of the largest amount, and no more shares', async () => {
    const app = await packetApp(site);
    await app.credit(SENDER, MAX_AMOUNT - FUNDS);
    await refused(
      send(app.player(SENDER), { total_amount: MAX_AMOUNT, packet_count: 100_001 }),
      400,
      'INVALID_COUNT_TIER',
    );
    const packet = await newPacket(app, { total_amount: MAX_AMOUNT, packet_count: 100_000 });
    const { amount } = (await ok(claim(app.player(2), packet))).claim;
    assertFields(await inspect(app, packet), { remaining_count: 99_999, remaining_amount: MAX_AMOUNT - amount });
  });

  it('counts a greeting in characters', async () => {
    const app = await packetApp(site);
    const greeting = '🧧'.repeat(100);
    assert.equal((await view(app.player(2), await newPacket(app, { greeting }))).greeting, greeting);
    await invalid(send(app.player(SENDER), { greeting: 'x'.repeat(101) }));
  });

  it('has a daily limit for each sender, which a backend shares', async () => {
    await awayFromMidnight();
    const app = await packetApp(site, { daily_send_limit: 3 });
    const answers = await Promise.all(
      range(0, 8).map((n) => send(n % 2 ? app.player(SENDER) : app.backendFor(SENDER))),
    );
    assert.deepEqual(countCodes(answers), { OK: 3, DAILY_SEND_LIMIT_REACHED: 5 });
    assert.equal(await app.balance(SENDER), 700);
    await app.credit(2, 100);
    await ok(send(app.player(2)));
  });

  it('counts afresh on the next UTC day', async (t) => {
    await awayFromMidnight();
    const own = await install(t, site.target, { env: { TZ: new Date().getUTCHours() < 12 ? 'WEST+12' : 'EAST-12' } });
    const app = await packetApp(own, { daily_send_limit: 1 });
    await newPacket(app);
    await own.server.stop();
    // The server's own zone is on another date. Its clock cannot be set, so the count is moved to yesterday.
    const today = Math.floor(Date.now() / 86_400_000);
    assert.deepEqual(await own.sql('SELECT utc_day FROM packet_day_counts'), [[String(today)]]);
    await own.sql('UPDATE packet_day_counts SET utc_day = utc_day - 1');
    await own.server.start();
    await newPacket(app);
    await refused(send(app.player(SENDER)), 429, 'DAILY_SEND_LIMIT_REACHED');
  });

  it('takes the sender from the token and the region from the room, whatever a player says', async () => {
    const app = await packetApp(site);
    await app.credit(2, 100);
    const forged = { user_id: SENDER, sender_user_id: SENDER, region_id: 1, open_at_ms: 1, shares: [96, 1, 1, 1, 1] };
    const { packet } = await ok(send(app.player(2, { region_id: 2 }), forged));
    assertFields(packet, { sender_user_id: 2, region_id: REGION, open_at_ms: packet.created_at_ms });
    assertFields((await app.expectEvents('red_packet.created', 1))[0], { sender_user_id: 2, region_id: REGION });
    assert.equal(await app.balance(SENDER), FUNDS);
  });

  it('gives ids that do not follow from one another', async () => {
    const app = await packetApp(site);
    const packets = await Promise.all(range(0, 10).map(() => newPacket(app)));
    const ids = pluck(packets, 'packet_id').sort();
    for (const [index, id] of ids.slice(1).entries()) {
      const differing = [...id].filter((character, place) => character !== ids[index][place]);
      assert.ok(differing.length >= 8, `${ids[index]} is close to ${id}`);
    }
  });
});
