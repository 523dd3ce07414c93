// Days, weeks, months and downtime, on a node that is restarted with its clock at other times.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { clockAt } from '../support/clock.mjs';
import { LOOPBACK, SQLITE } from '../support/destinations.mjs';
import { MAX_AMOUNT, assertFields, eventually, install, invalid, ok, pluck } from '../support/index.mjs';
import { payThroughUserService } from '../support/task-payouts.mjs';
import { Fan, adminList, define, statistics } from '../support/tasks.mjs';

/** An app on Tuesday 30 January 2024 at 06:00 in Shanghai. `travel` restarts its node at another Shanghai time. */
async function appInThePast(t) {
  const site = await install(t, SQLITE, { nodes: 0, ...LOOPBACK });
  await site.startServer(clockAt('2024-01-30T06:00+08:00'));
  const app = await site.newApp();
  return { app, fan: await Fan.join(app, 7), travel: (time) => site.server.restart(clockAt(`${time}+08:00`)) };
}

describe("the day's turn", () => {
  it('comes at 05:00 in Shanghai: each day, on Mondays and on the 1st', async (t) => {
    const { app, fan, travel } = await appInThePast(t);
    const periods = ['daily', 'weekly', 'monthly'];
    for (const period of periods) await define(app, period, { period });
    const paidAt = {
      '2024-01-30T06:00': periods,
      '2024-01-30T08:01': [],
      '2024-01-31T04:58': [],
      '2024-01-31T05:00': ['daily'],
      '2024-02-01T05:00': ['daily', 'monthly'],
      '2024-02-05T04:58': ['daily'],
      '2024-02-05T05:00': ['daily', 'weekly'],
    };
    for (const [time, expected] of Object.entries(paidAt)) {
      await travel(time);
      const answers = await Promise.all(periods.map((period) => fan.earn(period)));
      assert.deepEqual(
        periods.filter((_, index) => answers[index].claimed),
        expected,
        time,
      );
    }

    const range = { start_ms: Date.parse('2024-01-31T12:00+08:00'), end_ms: Date.parse('2024-02-02T05:00+08:00') };
    const { by_day } = await statistics(app, range);
    assert.deepEqual(pluck(by_day, 'name'), ['2024-01-31', '2024-02-01']);
    assert.deepEqual(pluck(by_day, 'claimed'), [1, 2]);
    assert.deepEqual((await statistics(app, { first_day: '2024-01-31', last_day: '2024-02-01' })).by_day, by_day);
    await invalid(app.admin.get('tasks/stats', { first_day: 'yesterday' }));

    const progress = async (filter) =>
      (await adminList(app, 'daily-progress', filter)).map(({ task_key, day }) => `${task_key} ${day.slice(5)}`);
    assert.deepEqual(await progress(), ['daily 02-05', 'monthly 02-01', 'weekly 02-05']);
    assert.deepEqual(await progress({ day: '2024-01-31' }), ['daily 01-31']);
    assert.deepEqual(await progress({ user_id: 7 }), [
      ...['01-30', '01-31', '02-01', '02-04', '02-05'].map((day) => `daily ${day}`),
      ...['monthly 01-30', 'monthly 02-01', 'weekly 01-30', 'weekly 02-05'],
    ]);
  });

  it('is caught up after downtime, paying a user service for earlier records only', async (t) => {
    const { app, fan, travel } = await appInThePast(t);
    const service = await payThroughUserService(t, app);
    await fan.exhibit(30);
    await travel('2024-02-03T12:00');
    await fan.exhibit(4);
    await eventually(() => assert.deepEqual(pluck(service.crystalCalls, 'delta'), [30]));
    assert.deepEqual(pluck((await fan.revenue()).items, 'status'), ['claimable', 'claimed']);
  });

  it("fails a record that cannot be paid, leaves a frozen user's, and pays the others", async (t) => {
    const { app, fan, travel } = await appInThePast(t);
    const [other, frozen] = [await Fan.join(app, 8), await Fan.join(app, 9)];
    const brim = { user_id: 7, amount: MAX_AMOUNT, asset: 'CRYSTAL', scope: fan.starId };
    await ok(app.move('credit', brim));
    const id = await fan.exhibit(30);
    await frozen.exhibit(5);
    await app.freeze(9);
    await other.exhibit(4);
    await travel('2024-01-31T05:00');
    await eventually(async () => assert.equal(await other.crystals(), 4));
    assertFields(await frozen.revenue({ status: 'claimable' }), { total: 1 });
    assert.deepEqual(pluck(await adminList(app, 'revenue', { status: 'failed' }), 'id'), [id]);
    await ok(app.move('debit', brim));
    assertFields((await ok(app.admin.post(`tasks/revenue/${id}/reissue`))).record, { status: 'claimed' });
    assert.equal(await fan.crystals(), 30);
  });
});
