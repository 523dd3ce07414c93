import assert from 'node:assert/strict';
import { it } from 'node:test';
import { LOOPBACK, SQLITE } from '../support/destinations.mjs';
import { assertFields, eventually, notFound, ok, pluck, refused, suite } from '../support/index.mjs';
import { listPayouts, resolvePayout } from '../support/payouts.mjs';
import { payThroughUserService } from '../support/task-payouts.mjs';
import { Fan, OTHER_STAR, STAR, adminList, taskApp } from '../support/tasks.mjs';
import { answerBase } from '../support/user-service.mjs';

function recordTests(site) {
  it("is the occupier's, whoever owns the slot", async () => {
    const app = await taskApp(site);
    const [fan, owner] = [await Fan.join(app, 7), await Fan.join(app, 8)];
    const id = await fan.exhibit(30, { slot_owner_uid: 8 });
    assertFields((await fan.revenue()).items[0], { id, slot_type: 'friend' });
    assertFields(await owner.revenue(), { items: [], total: 0 });
    await notFound(owner.post('exhibition-revenue/claim', { revenue_id: id }));
    assertFields(await owner.claimAllRevenue(), { success: true, claimed: false });

    assertFields(await fan.claimRevenue(id), { claimed: true, rewards: [{ asset: 'CRYSTAL', amount: 30 }] });
    assertFields(await fan.claimRevenue(id), { success: true, claimed: false, rewards: [] });
    assert.deepEqual([await fan.crystals(), await owner.crystals()], [30, 0]);
    for (const type of ['revenue.created', 'revenue.claimed']) {
      assertFields((await app.expectEvents(type, 1))[0], { user_id: 7, star_id: STAR, revenue_id: id });
    }
  });

  it('is made once for each exhibition and start time, even after it is paid', async () => {
    const fan = await Fan.join(await taskApp(site), 7);
    const id = await fan.exhibit(30, { exhibition_id: 5 });
    await fan.claimRevenue(id);
    assert.equal(await fan.exhibit(30, { exhibition_id: 5 }), id);
    await fan.exhibit(40, { exhibition_id: 5, start_time: 1500 });
    assert.deepEqual(pluck((await fan.revenue()).items, 'status'), ['claimable', 'claimed']);
  });

  it('is listed newest first, and claimed, for one star at a time', async () => {
    const app = await taskApp(site);
    const [fan, other] = [await Fan.join(app, 7), await Fan.join(app, 7, OTHER_STAR)];
    for (const amount of [0, 1, 2]) await fan.exhibit(amount);
    await other.exhibit(50);
    const { items, ...paging } = await fan.revenue({ page: 2, page_size: 2 });
    assert.deepEqual([pluck(items, 'crystal_amount'), paging], [[0], { total: 3, page: 2, page_size: 2 }]);
    assertFields(await fan.claimAllRevenue(), { claimed_count: 3, rewards: [{ asset: 'CRYSTAL', amount: 3 }] });
    assertFields(await other.revenue({ status: 'claimable' }), { total: 1 });
  });
}

function failureTests(site) {
  /** A record whose claim the user service refused. The service has since recovered. */
  async function failedRecord(t) {
    const app = await taskApp(site);
    const service = await payThroughUserService(t, app);
    const fan = await Fan.join(app, 7);
    const id = await fan.exhibit(30);
    service.answer = answerBase(404, 'no such fan');
    await fan.claimRevenue(id);
    const record = await eventually(async () => {
      const failed = await adminList(app, 'revenue', { status: 'failed' });
      assert.deepEqual(pluck(failed, 'id'), [id]);
      return failed[0];
    });
    service.answer = answerBase(0);
    service.crystalCalls.length = 0;
    const reissue = () => app.admin.post(`tasks/revenue/${id}/reissue`, { reason: 'the fan exists now' });
    return { app, service, fan, record, reissue };
  }

  async function assertPaidOnce({ app, service, fan, reissue }) {
    await eventually(async () => assert.deepEqual(pluck(await listPayouts(app), 'status'), ['delivered']));
    assert.deepEqual(pluck((await fan.revenue()).items, 'status'), ['claimed']);
    await refused(reissue(), 409, 'REQUEST_CONFLICT');
    assert.deepEqual(pluck(await listPayouts(app), 'status'), ['delivered']);
    assert.deepEqual(service.crystalCalls, [{ user_id: 7, star_id: STAR, delta: 30 }]);
  }

  it('is hidden from the player, and shown to operators, who reissue it', async (t) => {
    const failed = await failedRecord(t);
    const { app, fan, record, reissue } = failed;
    assert.match(record.failure, /no such fan/);
    for (const query of [{}, { status: 'failed' }, { status: 'claimed' }]) {
      assertFields(await fan.revenue(query), { items: [], total: 0 });
    }
    assertFields(await fan.claimRevenue(record.id), { claimed: false, rewards: [] });
    assertFields(await fan.claimAllRevenue(), { claimed: false });
    await ok(reissue());
    await assertPaidOnce(failed);
    assert.match((await app.admin.get('audit-log')).text, /the fan exists now/);
  });

  it('recovers when its payout is reissued instead', async (t) => {
    const failed = await failedRecord(t);
    await ok(resolvePayout(failed.app, (await listPayouts(failed.app))[0], 'reissue'));
    await assertPaidOnce(failed);
  });
}

suite('a revenue record', recordTests, { on: [SQLITE] });
suite('a failed revenue record', failureTests, LOOPBACK);
