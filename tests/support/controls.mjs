// The steps of budgets, house packets and approvals.
// `rain`, `cancel`, `adjust`, `approve` and `reject` return the raw answer.
import { command } from './app.mjs';
import { ok, refused } from './client.mjs';
import { preview, rewardFile } from './grants.mjs';
import { REGION, ROOM } from './packets.mjs';
import { assertFields } from './values.mjs';
import { eventually } from './waiting.mjs';

export const coins = (amount) => [{ asset: 'COIN', amount }];

/** Sets a total budget of coins, unless `fields` differ, and returns it. */
export async function setBudget(app, source, limit, fields) {
  return (await ok(app.admin.post('budgets', { asset: 'COIN', source, period: 'total', limit, ...fields }))).budget;
}

export const listBudgets = async (app) => (await ok(app.admin.get('budgets'))).items;

export async function assertSpent(app, { budget_id }, spent) {
  const budget = (await listBudgets(app)).find((each) => each.budget_id === budget_id);
  assertFields(budget, { spent, remaining: Math.max(budget.limit - spent, 0) });
}

export const exhausted = (pending) => refused(pending, 409, 'BUDGET_EXHAUSTED');

/** Sends 100 coins in 5 equal shares to ROOM, unless `fields` differ. `caller` is an admin or backend client. */
export function rain(caller, fields) {
  const usual = { room_ids: [ROOM], total_amount: 100, packet_count: 5, split: 'equal' };
  return caller.post('house-packets', command({ ...usual, ...fields }));
}

/** Sends a rain, and returns it with its `packets`, as the steps in packets.mjs take them. */
export async function newRain(app, fields) {
  const sent = (await ok(rain(app.admin, fields))).rain;
  return { ...sent, packets: sent.packet_ids.map((packet_id) => ({ packet_id })) };
}

export const cancel = (caller, { rain_id }) => caller.post(`house-packets/${rain_id}/cancel`);

/** Waits until a rain shows these fields, and returns it. */
export function rainShows(app, { rain_id }, fields) {
  return eventually(async () => {
    const shown = (await ok(app.admin.get(`house-packets/${rain_id}`))).rain;
    assertFields(shown, fields);
    return shown;
  });
}

export const inAnHour = () => Date.now() + 3_600_000;

/** Registers rooms, and returns their ids. */
export async function addRooms(app, room_ids, region_id = REGION) {
  await ok(app.backend.put('rooms', { rooms: room_ids.map((room_id) => ({ room_id, region_id })) }));
  return room_ids;
}

/** Uploads a grant of `amount` coins to each user, and returns it. */
export const coinGrant = (app, users, amount) =>
  preview(app, rewardFile(...users.map((user) => `${user},COIN,${amount}`)));

export const requireApproval = (app, threshold, fields) =>
  ok(app.admin.put('approvals/config', { enabled: true, threshold, ...fields }));

export function adjust(caller, delta, fields) {
  return caller.post('wallet/adjust', command({ user_id: 7, asset: 'COIN', delta, reason: 'goodwill', ...fields }));
}

/** Asserts that a call is kept for a second person, and returns the approval's id. */
export async function held(pending) {
  return (await refused(pending, 409, 'APPROVAL_REQUIRED')).match(/apr_[0-9a-f]{16}/)[0];
}

export const approve = (caller, id) => caller.post(`approvals/${id}/approve`);
export const reject = (caller, id, reason) => caller.post(`approvals/${id}/reject`, { reason });

export async function listApprovals(app, filter) {
  return (await ok(app.admin.get('approvals', { page_size: 100, ...filter }))).items;
}

export const findApproval = async (app, id) => (await listApprovals(app)).find(({ approval_id }) => approval_id === id);
