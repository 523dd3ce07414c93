// The steps of a gift code's life. `create`, `act`, `upload` and `redeem` return the raw answer.
import assert from 'node:assert/strict';
import { command } from './app.mjs';
import { ok, refused } from './client.mjs';
import { SQLITE } from './destinations.mjs';
import { assertFields, pluck } from './values.mjs';
import { eventually } from './waiting.mjs';

export const BATCHES = 'gift-codes/batches';
export const PRIZE = 100;
export const REWARDS = [{ asset: 'COIN', amount: PRIZE }];
export const GENERATED_SCHEMES = ['random', 'encoded', 'sequence'];
export const ALPHABET = 'ABCDEFGHJKLMNPQRSTUVWXYZ23456789';
export const UNKNOWN_CODE = 'NOSUCHCODE';

/** Suite settings for a topic that does not depend on the database. */
export const ONLY_SQLITE = { on: [SQLITE] };

const STATUSES = { CODE_INVALID: 404, CODE_NOT_ELIGIBLE: 403, RISK_BLOCKED: 429 };

/** Asserts a redemption's refusal, with the HTTP status that belongs to it. */
export const denied = (pending, code) => refused(pending, STATUSES[code] ?? 409, code);

/** An address, reserved for documentation, that counts as public. It is only ever stated in a request. */
export const publicAddress = (number) => `203.0.113.${number}`;

/** A player who calls from an address, through a proxy on loopback. */
export const playerAt = (app, userId, address, claims) =>
  app.player(userId, claims).with({ 'x-forwarded-for': address });

export const pathOf = (batch, action) => [BATCHES, batch.batch_id, action].filter(Boolean).join('/');

export const redeem = (player, code, fields) => player.post('gift-codes/redeem', command({ code, ...fields }));

export function create(app, fields) {
  return app.admin.post(BATCHES, command({ name: 'Campaign', scheme: 'random', rewards: REWARDS, ...fields }));
}

/** Calls generate, disable, enable, reissue or rollback. */
export const act = (app, batch, action, fields) => app.admin.post(pathOf(batch, action), command(fields));

export function upload(app, batch, file) {
  return app.admin.with({ 'content-type': 'text/csv' }).post(pathOf(batch, 'import'), file);
}

export async function limitCodes(app, changes) {
  return (await ok(app.admin.put('gift-codes/config', changes))).config;
}

export async function getBatch(app, batch) {
  return (await ok(app.admin.get(pathOf(batch)))).batch;
}

/** The export's rows, as objects keyed by its header. No cell may need quoting. */
export async function exportRows(app, batch) {
  const { status, text } = await app.admin.get(pathOf(batch, 'codes.csv'));
  assert.equal(status, 200, text.slice(0, 500));
  const lines = text.trim().split(/\r?\n/);
  const [header, ...rows] = lines.map((line) => line.split(','));
  assert.equal(header[0], 'code');
  return rows.map((cells) => Object.fromEntries(header.map((name, index) => [name, cells[index]])));
}

/** Waits until a batch is generated, and returns it with its `codes`. */
export async function finished(app, batch) {
  const look = async () => {
    const shown = await getBatch(app, batch);
    assert.equal(shown.status, 'generated');
    return shown;
  };
  const shown = await eventually(look, { timeoutMs: 60_000, intervalMs: 20 });
  return { ...shown, codes: pluck(await exportRows(app, batch), 'code') };
}

/** A batch of single-use codes, ready to redeem, with its `codes`. */
export async function newBatch(app, fields) {
  return finished(app, (await ok(create(app, { count: 5, ...fields }))).batch);
}

export async function sharedBatch(app, code, fields) {
  return finished(app, (await ok(create(app, { scheme: 'shared', code, max_redemptions: 1000, ...fields }))).batch);
}

/** A batch of the scheme "imported": empty, or holding `codes`. */
export async function importedBatch(app, codes, fields) {
  const { batch } = await ok(create(app, { scheme: 'imported', ...fields }));
  if (codes) await ok(upload(app, batch, codes.join('\n')));
  return { ...batch, codes };
}

/** For each scheme, a function of the app that makes a batch of three codes, or of one if it is shared. */
export const BATCH_MAKERS = {
  ...Object.fromEntries(GENERATED_SCHEMES.map((scheme) => [scheme, (app) => newBatch(app, { scheme, count: 3 })])),
  imported: (app) => importedBatch(app, ['PARTNERALPHA', 'PARTNERBRAVO', 'PARTNERCHARLIE']),
  shared: (app) => sharedBatch(app, 'NEWYEAR88'),
};

export async function assertBatch(app, batch, fields) {
  assertFields(await getBatch(app, batch), fields);
}

/** Waits for a batch's rollback to end, and returns it. */
export function rolledBack(app, batch) {
  const look = async () => {
    const { rollback } = await getBatch(app, batch);
    assert.equal(rollback.status, 'done');
    return rollback;
  };
  return eventually(look, { timeoutMs: 60_000 });
}

export const listRedemptions = (app, filter) => ok(app.admin.get('gift-codes/redemptions', filter));
