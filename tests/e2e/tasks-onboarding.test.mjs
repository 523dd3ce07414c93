import assert from 'node:assert/strict';
import { it } from 'node:test';
import { SQLITE } from '../support/destinations.mjs';
import { assertFields, invalid, notFound, ok, pluck, refused, suite } from '../support/index.mjs';
import { Fan, OTHER_STAR, STAR, addStage, adminList, bare, byAsset, define, taskApp } from '../support/tasks.mjs';

function onboardingTests(site) {
  /** Stage 1 pays 102 crystals with its steps, and stage 2 pays 101. */
  async function newcomer() {
    const app = await taskApp(site);
    await addStage(app, 1, ['home', 'profile']);
    await addStage(app, 2, ['mint']);
    return { app, fan: await Fan.join(app, 7) };
  }

  it('starts at stage 0, and enters the first stage by a step or an advance', async () => {
    const { app, fan } = await newcomer();
    const stranger = new Fan(app, 8);
    for (const each of [fan, stranger]) assertFields(await each.onboarding(), { current_stage: 0, status: 'pending' });
    for (const state of [await fan.complete('home'), await bare(stranger.advance(1))]) {
      assertFields(state, { current_stage: 1, status: 'in_progress', paid_stages: [] });
    }
  });

  it('completes a step once, and knows no other keys', async () => {
    const { app, fan } = await newcomer();
    await define(app, 'login');
    assert.deepEqual((await fan.complete('home', 'home')).completed_task_keys, ['home']);
    for (const task_key of ['unknown', 'login']) await notFound(fan.client.post('guide/complete', { task_key }));
    assert.deepEqual(pluck(await fan.tasks(), 'task_key'), ['login']);
    assert.equal(await fan.crystals(), 0);
  });

  it('names the missing steps of a stage, and pays nothing for it', async () => {
    const { fan } = await newcomer();
    await fan.complete('home');
    const message = await refused(fan.advance(2), 409, 'STAGE_INCOMPLETE');
    assert.match(message, /profile/);
    assert.doesNotMatch(message, /home/);
    assertFields(await fan.claimStage(1), { success: true, claimed: false });
    assertFields(await fan.onboarding(), { current_stage: 1, paid_stages: [] });
    assert.equal(await fan.crystals(), 0);
  });

  it('advances to the next active stage only', async () => {
    const { app, fan } = await newcomer();
    await addStage(app, 3, ['share']);
    await fan.complete('home', 'profile', 'mint');
    await refused(fan.advance(3), 409, 'STAGE_INCOMPLETE');
    await ok(app.admin.put('tasks/stages/2', { is_active: false }));
    const state = await bare(fan.advance(3));
    assertFields(state, { current_stage: 3, paid_stages: [1] });
    assert.deepEqual(pluck(state.stages, 'stage'), [1, 3]);
  });

  it('pays a stage with its steps by the advance, and a repeat changes nothing', async () => {
    const { app, fan } = await newcomer();
    await fan.complete('home', 'profile');
    const paid = await bare(fan.advance(2));
    assertFields(paid, { current_stage: 2, claimed: true });
    assertFields(await bare(fan.advance(2)), { current_stage: 2, claimed: false });
    const late = await fan.claimStage(1);
    assertFields(late, { success: true, claimed: false });
    for (const { rewards } of [paid, late]) assert.deepEqual(byAsset(rewards), { CRYSTAL: 102 });
    assert.equal(await fan.crystals(), 102);
    assertFields((await app.expectEvents('onboarding.stage_completed', 1))[0], { user_id: 7, stage: 1 });
  });

  it('pays a stage by a claim, and then not by the advance', async () => {
    const { fan } = await newcomer();
    await fan.complete('home', 'profile');
    assertFields(await fan.claimStage(1), { claimed: true, rewards: [{ asset: 'CRYSTAL', amount: 102 }] });
    assertFields(await bare(fan.advance(2)), { current_stage: 2, claimed: false });
    assert.equal(await fan.crystals(), 102);
  });

  const endings = { 'an advance past it': (fan) => bare(fan.advance(3)), 'its claim': (fan) => fan.claimStage(2) };
  for (const [name, end] of Object.entries(endings)) {
    it(`is completed after the last stage by ${name}`, async () => {
      const { fan } = await newcomer();
      await fan.complete('home', 'profile', 'mint');
      await bare(fan.advance(2));
      assertFields(await end(fan), { claimed: true });
      assertFields(await fan.onboarding(), { status: 'completed', paid_stages: [1, 2] });
      for (const again of Object.values(endings)) assertFields(await again(fan), { claimed: false });
      assert.equal(await fan.crystals(), 203);
    });
  }

  it("pays to the token's star, else the user's first, else star 0", async () => {
    const { app } = await newcomer();
    await Fan.join(app, 8);
    await Fan.join(app, 9, OTHER_STAR);
    await Fan.join(app, 9, STAR);
    for (const fan of [new Fan(app, 8, 5, { star_id: 5 }), new Fan(app, 9, OTHER_STAR), new Fan(app, 10, 0)]) {
      await fan.complete('home', 'profile');
      await fan.claimStage(1);
      assert.equal(await fan.crystals(), 102, `user ${fan.userId}`);
    }
  });

  it('does not pay a stage again after it is edited, or deleted and added again', async () => {
    const { app, fan } = await newcomer();
    await fan.complete('home', 'profile');
    await fan.claimStage(1);
    const { definition } = await ok(app.admin.put('tasks/stages/1', { crystal_reward: 900 }));
    assertFields(definition, { crystal_reward: 900, required_task_keys: ['home', 'profile'] });
    await ok(app.admin.delete('tasks/stages/1'));
    assert.deepEqual(pluck(await adminList(app, 'stages'), 'stage'), [2]);
    await ok(app.admin.post('tasks/stages', definition));
    assertFields(await fan.claimStage(1), { claimed: false });
    assert.equal(await fan.crystals(), 102);
  });

  it("pays a step's own reward once, when two stages need it", async () => {
    const { app, fan } = await newcomer();
    await ok(app.admin.put('tasks/stages/2', { required_task_keys: ['home'] }));
    await fan.complete('home', 'profile');
    for (const stage of [2, 3]) await bare(fan.advance(stage));
    assert.equal(await fan.crystals(), 202);
  });

  it('has no step that is counted, for one star, or reported by the server', async () => {
    const app = await taskApp(site);
    const step = { task_key: 'top_up', task_type: 'onboarding', name: 'Top up' };
    for (const fault of [{ target_count: 2 }, { star_id: STAR }, { reported_by: 'server' }]) {
      await invalid(app.admin.post('tasks/definitions', { ...step, ...fault }));
    }
  });
}

suite('onboarding', onboardingTests, { on: [SQLITE] });
