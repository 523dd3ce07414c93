// The steps of tasks, onboarding and exhibition revenue.
import assert from 'node:assert/strict';
import { command } from './app.mjs';
import { ok } from './client.mjs';

export const STAR = 1;
export const OTHER_STAR = 2;
export const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;

/** Serves the task RPCs under the name that the app's existing stubs use. */
export const THEIR_TASKS = 'topfans.task.TaskInternalService';
export const GRPC_FLAGS = { 'grpc-listen': '127.0.0.1:0', 'grpc-services': `${THEIR_TASKS}=laisee.v1.TaskService` };

/** Asserts that an answer under /api/tasks is a success, which has no envelope. Returns its body. */
export async function bare(pending) {
  const { call, status, text, body } = await pending;
  assert.ok(status === 200 && !('code' in body), `${call} answered ${status} ${text.slice(0, 500)}`);
  return body;
}

/** Moves the reset time to the start of the minute that holds `epochMs`, and returns the next turn. */
export async function turnDayAt(app, epochMs) {
  const reset_time = new Date(epochMs).toISOString().slice(11, 16);
  return (await ok(app.admin.put('tasks/config', { reset_time, time_zone: 'UTC' }))).config.next_reset_at_ms;
}

/** A new app whose day does not turn during a test. */
export async function taskApp(site) {
  const app = await site.newApp();
  await turnDayAt(app, Date.now() + DAY_MS / 2);
  return app;
}

/** Defines a daily task that pays 20 crystals and 5 experience, unless `fields` differ. */
export async function define(app, task_key, fields) {
  const usual = { task_key, task_type: 'daily', name: task_key, crystal_reward: 20, exp_reward: 5 };
  return (await ok(app.admin.post('tasks/definitions', { ...usual, ...fields }))).definition;
}

export const definitionPath = ({ definition_id }) => `tasks/definitions/${definition_id}`;

/** Adds a stage and defines its steps. The stage pays 100 crystals and each step 1, unless `fields` differ. */
export async function addStage(app, stage, required_task_keys, fields) {
  for (const key of required_task_keys) {
    await define(app, key, { task_type: 'onboarding', crystal_reward: 1, exp_reward: 0 });
  }
  const usual = { stage, name: `Stage ${stage}`, required_task_keys, crystal_reward: 100 };
  return (await ok(app.admin.post('tasks/stages', { ...usual, ...fields }))).definition;
}

export const statistics = (app, filter) => ok(app.admin.get('tasks/stats', filter));

/** The first 100 items of an admin list under tasks/. */
export async function adminList(app, name, filter) {
  return (await ok(app.admin.get(`tasks/${name}`, { page_size: 100, ...filter }))).items;
}

/** Rewards as `{ASSET: amount}`. */
export const byAsset = (rewards) => Object.fromEntries(rewards.map(({ asset, amount }) => [asset, amount]));

let exhibitionCount = 0;

/** One user with one star. `get` and `post` give raw answers; the other calls must succeed. */
export class Fan {
  /** Makes the star count for the user. */
  static async join(app, userId, starId = STAR) {
    await ok(app.backend.post('tasks/init', { user_id: userId, star_id: starId }));
    return new Fan(app, userId, starId);
  }

  constructor(app, userId, starId, claims) {
    Object.assign(this, { app, userId, starId, client: app.client('/api/tasks/', app.token(userId, claims)) });
  }

  /** The same fan, calling another node. */
  on(server) {
    return new Fan(this.app.on(server), this.userId, this.starId);
  }

  get #star() {
    return this.starId === undefined ? {} : { star_id: this.starId };
  }

  get(path, query) {
    return this.client.get(path, { ...this.#star, ...query });
  }

  post(path, body) {
    return this.client.post(path, { ...this.#star, ...body });
  }

  crystals() {
    return this.app.balance(this.userId, 'CRYSTAL', this.starId);
  }

  async tasks() {
    return (await bare(this.get('daily'))).tasks;
  }

  async task(key) {
    return (await this.tasks()).find((task) => task.task_key === key);
  }

  report(event_type, fields) {
    return bare(this.post('report-event', { event_type, ...fields }));
  }

  /** The backend reports an event. Returns the raw answer. */
  reportedByBackend(event_type, fields) {
    return this.app.backend.post(
      'tasks/events',
      command({ user_id: this.userId, event_type, ...this.#star, ...fields }),
    );
  }

  claim(task_key) {
    return bare(this.post('daily/claim', { task_key }));
  }

  claimAll() {
    return bare(this.post('daily/claim-all'));
  }

  /** Reports a task's own event, and claims it. */
  async earn(key) {
    await this.report(key);
    return this.claim(key);
  }

  onboarding() {
    return bare(this.client.get('onboarding/status'));
  }

  /** Completes onboarding steps, and returns the last answer. */
  async complete(...keys) {
    let state;
    for (const task_key of keys) state = await bare(this.client.post('guide/complete', { task_key }));
    return state;
  }

  /** Returns the raw answer. */
  advance(target_stage) {
    return this.client.post('onboarding/advance-stage', { target_stage });
  }

  claimStage(stage) {
    return bare(this.client.post('onboarding/claim-reward', { stage }));
  }

  /** The backend reports a new exhibition in the fan's own slot, unless `fields` differ. Returns the record's id. */
  async exhibit(crystal_amount, fields) {
    const occupier = { occupier_uid: this.userId, occupier_star_id: this.starId, slot_owner_uid: this.userId };
    const request = { exhibition_id: ++exhibitionCount, crystal_amount, start_time: 1000, expire_at: 2000 };
    return (await ok(this.app.backend.post('tasks/exhibitions', { ...occupier, ...request, ...fields })))
      .revenue_record_id;
  }

  revenue(query) {
    return bare(this.get('exhibition-revenue', query));
  }

  claimRevenue(revenue_id) {
    return bare(this.post('exhibition-revenue/claim', { revenue_id }));
  }

  claimAllRevenue() {
    return bare(this.post('exhibition-revenue/claim-all'));
  }
}
