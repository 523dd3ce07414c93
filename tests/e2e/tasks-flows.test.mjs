// The three flows of an app's existing task client. Its requests, and the answers that it expects,
// are its design's own examples, so it does not use the tests' Fan.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { LOOPBACK } from '../support/destinations.mjs';
import { stub } from '../support/grpc.mjs';
import { assertFields, eventually, ok, pluck, refused, suite, sum } from '../support/index.mjs';
import { payThroughUserService } from '../support/task-payouts.mjs';
import { GRPC_FLAGS, THEIR_TASKS, bare, define, taskApp } from '../support/tasks.mjs';

const USER = 123;
const login = { name: '每日首次登录', description: '每日首次登录 App', crystal_reward: 20, exp_reward: 20 };
const firstStage = {
  stage: 1,
  name: '入门引导',
  required_task_keys: ['square_home', 'profile_edit'],
  crystal_reward: 0,
  exp_reward: 0,
};
const exhibition = {
  exhibition_id: 456,
  asset_id: 789,
  slot_id: 1,
  occupier_uid: USER,
  occupier_star_id: 1,
  slot_owner_uid: USER,
  crystal_amount: 100,
  start_time: 1712607600000,
  expire_at: 1712694000000,
};

/** Each gives the app's two internal calls, and `earned()`: the user's crystals and experience for star 1. */
const setUps = {
  'held assets, over HTTP': (t, app) => ({
    InitUserTasks: (request) => ok(app.backend.post('tasks/init', request)),
    OnExhibitionCompleted: (request) => ok(app.backend.post('tasks/exhibitions', request)),
    earned: () => Promise.all(['CRYSTAL', 'EXP'].map((asset) => app.balance(USER, asset, 1))),
  }),
  'a user service, over gRPC': async (t, app) => {
    const service = await payThroughUserService(t, app);
    const total = (calls) => {
      for (const call of calls) assertFields(call, { user_id: USER, star_id: 1 });
      return sum(pluck(calls, 'delta'));
    };
    return { ...stub(t, app.backend, THEIR_TASKS), earned: () => [service.crystalCalls, service.calls].map(total) };
  },
};

function flowTests(site, setUpName, setUp) {
  async function registered(t) {
    const app = await taskApp(site);
    const services = await setUp(t, app);
    assertFields(await services.InitUserTasks({ user_id: USER, star_id: 1 }), { success: true });
    const client = app.client('/', app.token(USER));
    const hasEarned = (...amounts) => eventually(async () => assert.deepEqual(await services.earned(), amounts));
    return { app, services, client, hasEarned };
  }

  it(`lists, reports and claims daily tasks with ${setUpName}`, async (t) => {
    const { app, client, hasEarned } = await registered(t);
    await define(app, 'daily_login', login);
    await define(app, 'daily_browse_asset', { crystal_reward: 7, exp_reward: 3, sort_order: 1 });
    const list = () => bare(client.get('/api/tasks/daily?star_id=1'));
    const claim = () => bare(client.post('/api/tasks/daily/claim', { task_key: 'daily_browse_asset', star_id: 1 }));

    const { star_id, tasks } = await list();
    assert.equal(star_id, 1);
    assertFields(tasks[0], { task_key: 'daily_login', star_id: 1, ...login, status: 'pending', can_claim: false });
    assertFields(await claim(), { success: true });
    await hasEarned(0, 0);

    const reported = await bare(
      client.post('/api/tasks/report-event', { event_type: 'daily_browse_asset', star_id: 1 }),
    );
    assert.deepEqual(reported, {
      success: true,
      task_key: 'daily_browse_asset',
      task_completed: true,
      message: '任务完成',
    });
    assertFields((await list()).tasks[1], { status: 'completed', can_claim: true });
    for (const answer of [await claim(), await claim()]) assertFields(answer, { success: true });
    assertFields((await list()).tasks[1], { status: 'claimed', can_claim: false });
    await hasEarned(7, 3);

    await bare(client.post('/api/tasks/report-event', { event_type: 'daily_login', star_id: 1 }));
    await bare(client.request('POST', '/api/tasks/daily/claim-all?star_id=1'));
    assert.deepEqual(pluck((await list()).tasks, 'status'), ['claimed', 'claimed']);
    await hasEarned(27, 23);
  });

  it(`goes through onboarding with ${setUpName}`, async (t) => {
    const { app, client, hasEarned } = await registered(t);
    const secondStage = { stage: 2, name: '进阶', required_task_keys: ['mint'], crystal_reward: 50, exp_reward: 30 };
    for (const stage of [firstStage, secondStage]) {
      for (const key of stage.required_task_keys) {
        await define(app, key, { task_type: 'onboarding', crystal_reward: 4, exp_reward: 0 });
      }
      await ok(app.admin.post('tasks/stages', stage));
    }
    const status = () => bare(client.get('/api/tasks/onboarding/status'));
    const complete = (task_key) => bare(client.post('/api/tasks/guide/complete', { task_key }));
    const advance = () => client.post('/api/tasks/onboarding/advance-stage', { target_stage: 2 });
    const claim = (stage) => bare(client.post('/api/tasks/onboarding/claim-reward', { stage }));

    assertFields(await status(), { user_id: USER, current_stage: 0, status: 'pending' });
    for (const state of [await complete('square_home'), await status()]) {
      assertFields(state, { user_id: USER, current_stage: 1, status: 'in_progress' });
      assertFields(state.stages[0], firstStage);
    }
    await refused(advance(), 409, 'STAGE_INCOMPLETE');
    await complete('profile_edit');
    assertFields(await bare(advance()), { current_stage: 2, status: 'in_progress' });
    assertFields(await claim(1), { success: true });
    await hasEarned(8, 0);

    await complete('mint');
    assertFields(await claim(2), { success: true });
    assertFields(await status(), { status: 'completed' });
    await hasEarned(62, 30);
  });

  it(`lists and claims exhibition revenue with ${setUpName}`, async (t) => {
    const { services, client, hasEarned } = await registered(t);
    const list = (status) =>
      bare(client.get('/api/tasks/exhibition-revenue', { star_id: 1, status, page: 1, page_size: 20 }));
    const { revenue_record_id: id } = await services.OnExhibitionCompleted(exhibition);
    assertFields(await services.OnExhibitionCompleted(exhibition), { revenue_record_id: id });

    const { items, ...paging } = await list('claimable');
    assert.deepEqual(paging, { total: 1, page: 1, page_size: 20 });
    assertFields(items[0], {
      id,
      star_id: 1,
      exhibition_id: 456,
      asset_id: 789,
      slot_id: 1,
      slot_type: 'own',
      crystal_amount: 100,
      cycle_start_time: 1712607600000,
      cycle_end_time: 1712694000000,
      status: 'claimable',
      can_claim: true,
    });
    await bare(client.post('/api/tasks/exhibition-revenue/claim', { revenue_id: id, star_id: 1 }));
    assertFields((await list('claimed')).items[0], { id, status: 'claimed', can_claim: false });
    await hasEarned(100, 0);

    for (const exhibition_id of [457, 458]) await services.OnExhibitionCompleted({ ...exhibition, exhibition_id });
    await bare(client.request('POST', '/api/tasks/exhibition-revenue/claim-all?star_id=1'));
    assertFields(await list('claimed'), { total: 3 });
    await hasEarned(300, 0);
  });
}

suite('an existing task client', (site) => Object.entries(setUps).forEach((setUp) => flowTests(site, ...setUp)), {
  flags: { ...LOOPBACK.flags, ...GRPC_FLAGS },
});
