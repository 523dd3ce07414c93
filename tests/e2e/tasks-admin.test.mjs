// What operators see of tasks, and the manual reset. Each is a query of its own, so every database runs them.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { ascending, assertFields, command, invalid, ok, pluck, suite } from '../support/index.mjs';
import {
  DAY_MS,
  Fan,
  OTHER_STAR,
  STAR,
  addStage,
  adminList,
  bare,
  byAsset,
  define,
  statistics,
  taskApp,
} from '../support/tasks.mjs';

/**
 * Users 1 and 2 follow STAR, and 3 and 4 OTHER_STAR. Of "login", 1 and 3 have claimed it and 2 has
 * completed it; 1 is halfway through "watch". User 1 has finished onboarding, 2 is in its second stage.
 */
async function busyApp(site) {
  const app = await taskApp(site);
  await define(app, 'login');
  await define(app, 'watch', { target_count: 2 });
  await addStage(app, 1, ['home']);
  await addStage(app, 2, ['mint']);
  const fans = await Promise.all([1, 2, 3, 4].map((user) => Fan.join(app, user, user < 3 ? STAR : OTHER_STAR)));
  const [first, second, third] = fans;
  await Promise.all([first.earn('login'), second.report('login'), third.earn('login'), first.report('watch')]);
  for (const fan of [first, second]) {
    await fan.complete('home', 'mint');
    await bare(fan.advance(2));
  }
  await first.claimStage(2);
  await first.claimRevenue(await first.exhibit(100));
  await second.exhibit(20);
  await third.exhibit(3);
  return { app, fans };
}

/** Asserts which users a list has under each `[filter, users]`. */
async function assertUsers(app, list, cases) {
  for (const [filter, users] of cases) {
    assert.deepEqual(ascending(pluck(await adminList(app, list, filter), 'user_id')), users, JSON.stringify(filter));
  }
}

function viewTests(site) {
  it('list daily progress by user, star, task, status and day', async () => {
    const { app } = await busyApp(site);
    const [claimed] = await adminList(app, 'daily-progress', { user_id: 3 });
    assertFields(claimed, { star_id: OTHER_STAR, task_key: 'login', status: 'claimed', progress: 1 });
    assert.ok(0 < claimed.completed_at_ms && claimed.completed_at_ms <= claimed.claimed_at_ms);
    await assertUsers(app, 'daily-progress', [
      [{}, [1, 1, 2, 3]],
      [{ star_id: OTHER_STAR }, [3]],
      [{ task_key: 'watch' }, [1]],
      [{ status: 'pending' }, [1]],
      [{ status: 'completed' }, [2]],
      [{ status: 'claimed', day: claimed.day }, [1, 3]],
      [{ day: '2020-01-01' }, []],
    ]);
    assertFields(await ok(app.admin.get('tasks/daily-progress', { page: 2, page_size: 3 })), { total: 4, page: 2 });
    await invalid(app.admin.get('tasks/daily-progress', { day: 'yesterday' }));
  });

  it('list onboarding progress by user, stage and status', async () => {
    const { app } = await busyApp(site);
    const [state] = await adminList(app, 'onboarding-progress', { user_id: 2 });
    assertFields(state, {
      current_stage: 2,
      status: 'in_progress',
      completed_task_keys: ['home', 'mint'],
      paid_stages: [1],
    });
    await assertUsers(app, 'onboarding-progress', [
      [{}, [1, 2, 3, 4]],
      [{ current_stage: 0 }, [3, 4]],
      [{ status: 'pending' }, [3, 4]],
      [{ status: 'in_progress' }, [2]],
      [{ status: 'completed' }, [1]],
    ]);
  });

  it('search revenue by user, star, status and time', async () => {
    const { app } = await busyApp(site);
    const records = await adminList(app, 'revenue');
    assert.deepEqual(pluck(records, 'crystal_amount'), [3, 20, 100]);
    await assertUsers(app, 'revenue', [
      [{ user_id: 2 }, [2]],
      [{ star_id: STAR }, [1, 2]],
      [{ status: 'claimable' }, [2, 3]],
      [{ status: 'claimed' }, [1]],
      [{ status: 'failed' }, []],
      [{ created_start_ms: records[2].created_at_ms }, [1, 2, 3]],
      [{ created_end_ms: records[2].created_at_ms }, []],
    ]);
  });

  it('measure tasks, onboarding and revenue', async () => {
    const { app } = await busyApp(site);
    const measures = await statistics(app);
    assertFields(measures, {
      participants: 4,
      new_users: 4,
      onboarding_completed: 1,
      onboarding_completion_rate: 0.25,
    });
    assertFields(measures, { revenue_total: 123, revenue_claimable: 23, revenue_claimed: 100 });
    const done = { completed: 3, claimed: 2, claim_rate: 2 / 3 };
    const login = measures.by_task.find(({ name }) => name === 'login');
    assertFields(login, { ...done, completion_rate: 3 / 4 });
    for (const measure of [measures.daily, measures.by_day.at(-1)])
      assertFields(measure, { ...done, completion_rate: 3 / 8 });
    assert.deepEqual(measures.by_stage, [
      { stage: 1, completed: 2 },
      { stage: 2, completed: 1 },
    ]);
  });

  it('measure one star, one type or one range', async () => {
    const { app } = await busyApp(site);
    const ofStar = await statistics(app, { star_id: OTHER_STAR });
    assertFields(ofStar, { participants: 2, onboarding_completed: 0, revenue_total: 3 });
    assertFields(ofStar.daily, { completed: 1, claimed: 1, claim_rate: 1 });
    assertFields(await statistics(app, { task_type: 'daily' }), { by_stage: [], onboarding_completed: 0 });
    assertFields(await statistics(app, { task_type: 'onboarding' }), { by_task: [], onboarding_completed: 1 });

    const range = (from, to) => ({ start_ms: Date.now() + from * DAY_MS, end_ms: Date.now() + to * DAY_MS });
    assertFields((await statistics(app, range(-30, 1))).daily, { completed: 3 });
    const earlier = await statistics(app, range(-30, -3));
    assertFields(earlier, { participants: 0, revenue_total: 0, onboarding_completion_rate: 0 });
    assertFields(earlier.daily, { completed: 0, completion_rate: 0, claim_rate: 0 });
    for (const bad of [range(-500, 0), range(0, -3)]) await invalid(app.admin.get('tasks/stats', bad));
  });
}

function resetTests(site) {
  const preview = async (app, filter) => {
    const { claimed_count, cost } = await ok(app.admin.get('tasks/reset/preview', filter));
    return { claimed_count, ...byAsset(cost) };
  };

  it('shows its cost, and reopens tasks for everyone, once for each command id', async () => {
    const { app, fans } = await busyApp(site);
    assert.deepEqual(await preview(app), { claimed_count: 2, CRYSTAL: 40, EXP: 10 });
    await invalid(app.admin.post('tasks/reset'));
    const request = command({ reason: 'an outage' });
    const { reset } = await ok(app.admin.post('tasks/reset', request));
    assertFields(reset, { reset_type: 'manual', reason: 'an outage', star_id: undefined });
    assert.deepEqual(await adminList(app, 'daily-progress'), []);
    for (const fan of fans) assert.deepEqual(pluck(await fan.tasks(), 'progress'), [0, 0]);
    assertFields(await fans[0].onboarding(), { status: 'completed' });

    assertFields(await fans[2].claim('login'), { claimed: false });
    assertFields(await fans[2].earn('login'), { claimed: true });
    assert.deepEqual(await ok(app.admin.post('tasks/reset', request)), { reset });
    assertFields(await fans[2].earn('login'), { claimed: false });
    assert.equal(await fans[2].crystals(), 40);
    assertFields((await statistics(app)).daily, { completed: 3, claimed: 2 });
    const log = await adminList(app, 'reset-log');
    assert.deepEqual(
      log.filter(({ reset_type }) => reset_type === 'manual'),
      [reset],
    );
    assert.match(reset.actor, /./);
  });

  it('reopens one star alone, weekly tasks included', async () => {
    const { app, fans } = await busyApp(site);
    await define(app, 'weekly', { period: 'weekly', star_id: OTHER_STAR, crystal_reward: 300 });
    await fans[2].earn('weekly');
    assert.deepEqual(await preview(app, { star_id: OTHER_STAR }), { claimed_count: 2, CRYSTAL: 320, EXP: 10 });
    await ok(app.admin.post('tasks/reset', command({ star_id: OTHER_STAR })));
    assertFields(await fans[0].earn('login'), { claimed: false });
    for (const key of ['login', 'weekly']) assertFields(await fans[2].earn(key), { claimed: true });
    assertFields((await adminList(app, 'reset-log'))[0], { reset_type: 'manual', star_id: OTHER_STAR });
  });
}

suite('the task pages', viewTests);
suite('a manual reset', resetTests);
