import assert from 'node:assert/strict';
import { it } from 'node:test';
import { SQLITE } from '../support/destinations.mjs';
import { assertFields, command, invalid, notFound, ok, pluck, suite } from '../support/index.mjs';
import { Fan, OTHER_STAR, STAR, adminList, define, definitionPath, statistics, taskApp } from '../support/tasks.mjs';

function definitionTests(site) {
  async function joined() {
    const app = await taskApp(site);
    return { app, fan: await Fan.join(app, 7) };
  }

  it('has defaults, and applies to existing users at once', async () => {
    const { app, fan } = await joined();
    assert.deepEqual(await fan.tasks(), []);
    const defaults = { is_active: true, event_type: 'login', target_count: 1, period: 'daily', reported_by: 'client' };
    assertFields(await define(app, 'login'), { star_id: 0, ...defaults });
    const { config } = await ok(app.admin.get('tasks/config'));
    assertFields(await fan.task('login'), { status: 'pending', resets_at_ms: config.next_reset_at_ms });
  });

  it("for a star overrides the global one, among that star's fans", async () => {
    const { app, fan } = await joined();
    const other = await Fan.join(app, 8, OTHER_STAR);
    await define(app, 'login');
    await define(app, 'login', { star_id: STAR, crystal_reward: 70 });
    await define(app, 'vote', { star_id: STAR, sort_order: -1 });
    assert.deepEqual(pluck(await fan.tasks(), 'task_key'), ['vote', 'login']);
    assert.deepEqual(pluck(await other.tasks(), 'task_key'), ['login']);
    for (const each of [fan, other]) await each.earn('login');
    assert.deepEqual([await fan.crystals(), await other.crystals()], [70, 20]);
  });

  it('is listed by type and star', async () => {
    const app = await taskApp(site);
    await define(app, 'login');
    await define(app, 'vote', { star_id: STAR });
    await define(app, 'tour', { task_type: 'onboarding', is_active: false });
    const keys = async (filter) => pluck(await adminList(app, 'definitions', filter), 'task_key').sort();
    assert.deepEqual(await keys(), ['login', 'tour', 'vote']);
    assert.deepEqual(await keys({ task_type: 'onboarding' }), ['tour']);
    assert.deepEqual(await keys({ star_id: STAR }), ['vote']);
  });

  it('is neither shown, advanced nor paid while it is inactive', async () => {
    const { app, fan } = await joined();
    const path = definitionPath(await define(app, 'login'));
    await fan.report('login');
    await ok(app.admin.put(path, { is_active: false }));
    assert.deepEqual(await fan.tasks(), []);
    assertFields(await fan.report('login'), { task_key: '', task_completed: false });
    assertFields(await fan.claimAll(), { claimed: false });
    await ok(app.admin.put(path, { is_active: true }));
    assertFields(await fan.claim('login'), { claimed: true });
  });

  it('changes only in the fields that an edit has', async () => {
    const app = await taskApp(site);
    const before = await define(app, 'login', { target_count: 3, rewards: [{ asset: 'COIN', amount: 1 }] });
    const { definition } = await ok(app.admin.put(definitionPath(before), { name: 'Sign in' }));
    assert.deepEqual(definition, { ...before, name: 'Sign in' });
  });

  const remove = (app, definition) => ok(app.admin.delete(definitionPath(definition)));
  const edit = (fields) => (app, definition) => ok(app.admin.put(definitionPath(definition), fields));
  const changes = {
    'a larger reward': edit({ crystal_reward: 500 }),
    'a higher goal': edit({ target_count: 2 }),
    'a weekly period': edit({ period: 'weekly' }),
    'a monthly period': edit({ period: 'monthly' }),
    "a star's override": (app) => define(app, 'login', { star_id: STAR, crystal_reward: 500 }),
    "a star's weekly override": (app) => define(app, 'login', { star_id: STAR, period: 'weekly' }),
    'being deleted and defined again': (app, definition) => remove(app, definition).then(() => define(app, 'login')),
  };
  for (const [name, change] of Object.entries(changes)) {
    it(`stays claimed after ${name}`, async () => {
      const { app, fan } = await joined();
      const definition = await define(app, 'login');
      await fan.earn('login');
      await change(app, definition);
      await fan.report('login');
      assertFields(await fan.earn('login'), { claimed: false });
      assertFields(await fan.task('login'), { status: 'claimed', can_claim: false });
      assert.equal(await fan.crystals(), 20);
    });
  }

  it('leaves its payments and statistics when it is deleted', async () => {
    const { app, fan } = await joined();
    const definition = await define(app, 'login');
    await fan.earn('login');
    const { by_task } = await statistics(app);
    assertFields(by_task[0], { name: 'login', completed: 1, claimed: 1 });
    await remove(app, definition);
    await notFound(app.admin.delete(definitionPath(definition)));
    assert.deepEqual(await fan.tasks(), []);
    assert.equal(await fan.crystals(), 20);
    assert.deepEqual((await statistics(app)).by_task, by_task);
  });

  it('is made once for each key and star', async () => {
    const app = await taskApp(site);
    const request = command();
    assert.deepEqual(await define(app, 'login', request), await define(app, 'login', request));
    const again = await app.admin.post('tasks/definitions', { task_key: 'login', task_type: 'daily', name: 'Again' });
    assert.equal(again.status, 409, again.text);
    assert.equal((await adminList(app, 'definitions')).length, 1);
  });

  it('is refused, with the name of the field, when it makes no sense', async () => {
    const app = await taskApp(site);
    const faults = [
      { task_key: '' },
      { task_type: '' },
      { name: '' },
      { period: 'hourly' },
      { target_count: 0 },
      { crystal_reward: -1 },
      { reported_by: 'anyone' },
    ];
    for (const fault of faults) {
      const answer = app.admin.post('tasks/definitions', {
        task_key: 'login',
        task_type: 'daily',
        name: 'x',
        ...fault,
      });
      assert.match(await invalid(answer), new RegExp(Object.keys(fault)[0]));
    }
    await assert.rejects(
      define(app, 'login', { rewards: [{ asset: 'NO_SUCH', amount: 1 }] }),
      /answered 40[04].*NO_SUCH/,
    );
    assert.deepEqual(await adminList(app, 'definitions'), []);
  });
}

function configTests(site) {
  it('is 05:00 in Shanghai, until it is set to another real time and zone', async () => {
    const app = await site.newApp();
    for (const fault of [{ reset_time: '24:00' }, { reset_time: '5:00' }, { time_zone: 'Mars/Olympus' }]) {
      await invalid(app.admin.put('tasks/config', fault));
    }
    const { config } = await ok(app.admin.get('tasks/config'));
    assertFields(config, { reset_time: '05:00', time_zone: 'Asia/Shanghai' });
    assert.match(new Date(config.next_reset_at_ms).toISOString(), /T21:00:00.000Z$/);
  });

  it('pays no day twice when its zone moves', async () => {
    const app = await taskApp(site);
    await define(app, 'login');
    const fan = await Fan.join(app, 7);
    await fan.earn('login');
    // On either side of the date line, and none so placed that the day ends during the test.
    for (const time_zone of ['Pacific/Kiritimati', 'Pacific/Pago_Pago', 'Asia/Kathmandu']) {
      await ok(app.admin.put('tasks/config', { time_zone }));
      assertFields(await fan.earn('login'), { claimed: false });
    }
  });
}

suite('a task definition', definitionTests, { on: [SQLITE] });
suite("the day's turn", configTests, { on: [SQLITE] });
