// Months and days in several zones, on a node that is restarted with its clock at other times.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { clockAt } from '../support/clock.mjs';
import { SQLITE } from '../support/destinations.mjs';
import { Installation, assertFields, ok, pluck } from '../support/index.mjs';
import { claim, newPacket, packetApp, reaches } from '../support/packets.mjs';
import { assertAddsUp, assetStatement, exportedEntries, movementsOf, statement } from '../support/statements.mjs';

// Each amount is a bit of its own, so a sum shows which credits it holds.
const CREDITS = {
  '2024-01-31T15:58Z': 1,
  '2024-01-31T16:01Z': 2,
  '2024-01-31T18:13Z': 4,
  '2024-01-31T18:16Z': 8,
  '2024-02-01T04:58Z': 16,
  '2024-02-29T23:58Z': 32,
  '2024-04-01T04:01Z': 64,
};

const MONTHS = ['2024-01', '2024-02', '2024-03', '2024-04'];

const CREDITED_BY_MONTH = {
  UTC: [1 + 2 + 4 + 8, 16 + 32, 0, 64],
  'Asia/Shanghai': [1, 2 + 4 + 8 + 16, 32, 64],
  'Asia/Kathmandu': [1 + 2 + 4, 8 + 16, 32, 64],
  // Its clocks go forward in March.
  'America/New_York': [1 + 2 + 4 + 8 + 16, 32, 0, 64],
};

describe('statements of past months', () => {
  const site = new Installation(SQLITE);
  let app, entries;

  before(async () => {
    await site.open({ nodes: 0 });
    await site.startServer(clockAt('2024-01-31T15:55Z'));
    app = await packetApp(site, { expire_seconds: 3600 });
    const packet = await newPacket(app, { split: 'equal' });
    await ok(claim(app.player(2), packet));
    for (const [time, amount] of Object.entries(CREDITS)) {
      await site.server.restart(clockAt(time));
      await app.credit(7, amount, { label: 'recharge' });
      if (Date.parse(time) > packet.expires_at_ms) await reaches(app, packet, 'refunded');
    }
    entries = await exportedEntries(app);
  });
  after(() => site.close());

  for (const [time_zone, credited] of Object.entries(CREDITED_BY_MONTH)) {
    it(`open with the closing of the month before, in ${time_zone}`, async () => {
      let previous;
      for (const [nth, month] of MONTHS.entries()) {
        const shown = await statement(app, { month, time_zone });
        const [coins] = shown.assets;
        assertAddsUp(shown, entries);
        assert.equal(movementsOf(coins)['credit/recharge']?.credited ?? 0, credited[nth], month);
        if (previous) {
          assert.equal(shown.start_ms, previous.end_ms);
          assertFields(coins, { opening: previous.closing, opening_in_packets: previous.closing_in_packets });
        }
        previous = { ...coins, end_ms: shown.end_ms };
      }
      assertFields(previous, { closing: 1127, closing_in_packets: 0 });
    });
  }

  it('show the coins that were inside a packet at midnight', async () => {
    const inShanghai = (month) => assetStatement(app, { month, time_zone: 'Asia/Shanghai' });
    assertFields(await inShanghai('2024-01'), { issued: 1001, closing: 921, closing_in_packets: 80 });
    assertFields(await inShanghai('2024-02'), { opening_in_packets: 80, closing: 1031, closing_in_packets: 0 });
  });

  it('count both days whole, also a day of 23 hours', async () => {
    const day = { first_day: '2024-03-10', last_day: '2024-03-10', time_zone: 'America/New_York' };
    assertFields(await statement(app, day), {
      start_ms: Date.parse('2024-03-10T05:00Z'),
      end_ms: Date.parse('2024-03-11T04:00Z'),
    });
    const days = await statement(app, { first_day: '2024-02-01', last_day: '2024-02-29' });
    assert.deepEqual(days, await statement(app, { month: '2024-02' }));
  });

  it('are exact between odd milliseconds that lie weeks apart', async () => {
    const times = pluck(entries, 'created_at_ms').map(Number);
    for (const [first, last] of [
      [0, -1],
      [2, -2],
      [4, -3],
    ]) {
      for (const [early, late] of [
        [0, 0],
        [0, 1],
        [1, 0],
        [1, 1],
      ]) {
        assertAddsUp(
          await statement(app, { start_ms: times.at(first) + early, end_ms: times.at(last) + late }),
          entries,
        );
      }
    }
  });

  it("export with the zone's times", async () => {
    const rows = await exportedEntries(app, { month: '2024-03', time_zone: 'Asia/Shanghai' });
    assert.deepEqual(pluck(rows, 'delta'), ['32']);
    assert.match(rows[0].time, /^2024-03-01[ T]07:58:/);
  });
});
