// Existing users' stars and onboarding stages, brought in by a grant of the kind "users".
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { USERS, csv, grantFile, preview, rewardFile } from '../support/grants.mjs';
import { assertFields, notFound, ok, pluck, suite } from '../support/index.mjs';
import { Fan, OTHER_STAR, STAR, addStage, bare, define, statistics, taskApp } from '../support/tasks.mjs';

const STAGES = [1, 2, 3];
const STAGE_AND_STEP = 101;

const userFile = (...rows) => csv('user_id,star_id,stage', ...rows);
const importUsers = (app, ...rows) => grantFile(app, userFile(...rows), USERS);

async function onboardingApp(site) {
  const app = await taskApp(site);
  for (const stage of STAGES) await addStage(app, stage, [`step${stage}`]);
  return app;
}

/** Tries every way to be paid for every stage, whatever the answers, and returns the crystals that came of it. */
async function earnAll(fan) {
  for (const stage of STAGES) {
    await fan.advance(stage);
    await fan.client.post('guide/complete', { task_key: `step${stage}` });
    await Promise.all([fan.client.post('onboarding/claim-reward', { stage }), fan.advance(stage + 1)]);
  }
  assertFields(await fan.onboarding(), { status: 'completed' });
  return fan.crystals();
}

suite('imported users', (site) => {
  it('are known with each of their stars, and are paid nothing', async () => {
    const app = await onboardingApp(site);
    await define(app, 'login');
    const fans = [STAR, OTHER_STAR].map((star) => new Fan(app, 7, star));
    await notFound(fans[0].get('daily'));
    const done = await importUsers(app, `7,${STAR},3`, `7,${OTHER_STAR},`, '8,,');
    assertFields(done, { kind: 'users', rows: 3, processed_rows: 3, totals: [], paid: [], skipped_count: 0 });
    assert.deepEqual(await app.entries(7), []);
    assertFields(await new Fan(app, 8).onboarding(), { status: 'pending', current_stage: 0 });
    assertFields(await statistics(app), { participants: 3 });

    for (const fan of fans) assertFields(await fan.earn('login'), { claimed: true });
    await app.expectEvents('task.claimed', 2);
    assert.deepEqual(new Set(pluck(await app.events(), 'event_type')), new Set(['task.completed', 'task.claimed']));
  });

  it('earn only the stages that they had not finished', async () => {
    const app = await onboardingApp(site);
    await importUsers(app, `1,${STAR},1`, `2,${STAR},2`, `3,${STAR},3`, `4,${STAR},completed`);
    const fans = [1, 2, 3, 4].map((user) => new Fan(app, user, STAR));
    assertFields(await fans[2].onboarding(), {
      current_stage: 3,
      status: 'in_progress',
      paid_stages: [1, 2],
      completed_task_keys: ['step1', 'step2'],
    });
    assertFields(await fans[3].onboarding(), { status: 'completed', paid_stages: STAGES });
    assert.deepEqual(
      await Promise.all(fans.map(earnAll)),
      [3, 2, 1, 0].map((left) => left * STAGE_AND_STEP),
    );
  });

  it('are never moved back, by a later row or a later file', async () => {
    const app = await onboardingApp(site);
    const earner = await Fan.join(app, 7);
    await earner.complete('step1');
    await bare(earner.advance(2));
    await importUsers(app, `7,${STAR},1`, `8,${STAR},3`, `8,${OTHER_STAR},1`, `9,${STAR},completed`);
    await importUsers(app, `8,${STAR},2`, `9,${STAR},1`);
    const fans = [earner, new Fan(app, 8, STAR), new Fan(app, 9, STAR)];
    assertFields(await earner.onboarding(), { current_stage: 2, paid_stages: [1] });
    assertFields(await fans[1].onboarding(), { current_stage: 3 });
    assert.deepEqual(
      await Promise.all(fans.map(earnAll)),
      [3, 1, 0].map((left) => left * STAGE_AND_STEP),
    );
  });

  it('keep their stage when the backend signs them up again', async () => {
    const app = await onboardingApp(site);
    await importUsers(app, `7,${STAR},completed`);
    assert.equal(await earnAll(await Fan.join(app, 7)), 0);
  });

  it('are read under other usual headings', async () => {
    const app = await onboardingApp(site);
    const { grant_id } = await preview(app, userFile('7,1,2'), USERS);
    for (const headings of ['uid,star,current_stage', 'User ID,Star ID,Onboarding stage']) {
      assertFields(await preview(app, csv(headings, '7,1,2'), USERS), { grant_id });
    }
  });

  it('have unknown stages and mangled ids named', async () => {
    const app = await onboardingApp(site);
    const file = userFile('7,1,2', '8,1,4', '9,1,soon', '1.2E+17,1,2', '10,1.2E+17,2', '123456789012345000,1,2');
    const grant = await preview(app, file, USERS);
    assertFields(grant, { status: 'invalid', rows: 1 });
    assert.deepEqual(pluck(grant.errors, 'line'), [3, 4, 5, 6, 7]);
  });

  it('are listed apart from rewards', async () => {
    const app = await site.newApp();
    const { grant_id } = await grantFile(app, csv('user_id', '7'), USERS);
    await preview(app, rewardFile('7,COIN,1'));
    assert.deepEqual(pluck((await ok(app.admin.get('grants', USERS))).items, 'grant_id'), [grant_id]);
  });
});
