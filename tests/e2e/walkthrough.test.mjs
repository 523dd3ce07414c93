// A day in the life of red packets, from a new installation to the daily limit.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertFields, awayFromMidnight, ok, refused, sleepPast, suite, sum } from '../support/index.mjs';
import { REGION, ROOM, claim, configure, newPacket, reaches, send, view } from '../support/packets.mjs';

suite('the walk-through', (site) => {
  it('configures, funds, sends, claims, delays, refunds and stops at the daily limit', async () => {
    await awayFromMidnight();
    const app = site.defaultApp();
    const [a, b, c, d] = [1, 2, 3, 4].map((user) => app.player(user));

    // 1. An operator sets the tiers, the times and the limit.
    const tiers = { count_tiers: [5, 10], amount_tiers: [100, 1000] };
    await configure(app, {
      enabled: true,
      ...tiers,
      delayed_open_seconds: 2,
      expire_seconds: 300,
      daily_send_limit: 4,
    });
    await ok(app.backend.put(`rooms/${ROOM}`, { region_id: REGION }));

    // 2. A tops up.
    await app.credit(1, 5000, { label: 'recharge' });

    // 3. A sends a normal packet, and its banner is on the way.
    const { packet, balance_after } = await ok(send(a, { total_amount: 1000, packet_count: 10 }));
    assert.deepEqual([packet.status, balance_after, await app.balance(1)], ['active', 4000, 4000]);
    const [created] = await app.expectEvents('red_packet.created', 1);
    assertFields(created, { packet_id: packet.packet_id, region_id: REGION, banner: true });

    // 4. B, C and D claim.
    const wins = await Promise.all([b, c, d].map(async (player) => (await ok(claim(player, packet))).claim.amount));
    assert.deepEqual(await Promise.all([2, 3, 4].map((user) => app.balance(user))), wins);
    assert.ok(Math.min(...wins) >= 1 && sum(wins) <= 1000 - 7);
    assertFields(await view(a, packet), { remaining_count: 7, remaining_amount: 1000 - sum(wins) });

    // 5 and 6. A delayed packet pays only once it has opened.
    const delayed = await newPacket(app, { packet_type: 'delayed' });
    await refused(claim(b, delayed), 409, 'RED_PACKET_NOT_OPEN');
    await sleepPast(delayed.open_at_ms);
    const late = await ok(claim(b, delayed));
    assert.equal(late.balance_after, wins[0] + late.claim.amount);

    // 7. What nobody claims goes back to A.
    await configure(app, { delayed_open_seconds: 0, expire_seconds: 1 });
    const brief = await ok(send(a));
    assert.equal(brief.balance_after, 3800);
    await reaches(app, brief.packet, 'refunded');
    assert.equal(await app.balance(1), 3900);

    // 8. The fourth packet is the day's last.
    await ok(send(a));
    await refused(send(a), 429, 'DAILY_SEND_LIMIT_REACHED');
  });
});
