// The steps of a payout's life.
import assert from 'node:assert/strict';
import { ok } from './client.mjs';
import { addWebhook } from './destinations.mjs';
import { answerWith } from './receiver.mjs';
import { assertFields } from './values.mjs';
import { eventually } from './waiting.mjs';

export const ASSET = 'XP';
export const STAR = 3;
/** The fields that make a destination take the asset's payouts, and no events. */
export const TAKES_PAYOUTS = { payout_assets: [ASSET], event_types: ['none'] };

/** A new app in which ASSET is paid out, for each star. */
export async function payoutApp(site) {
  const app = await site.newApp();
  await ok(app.admin.put(`assets/${ASSET}`, { paid_out: true, scoped: true }));
  return app;
}

/** Credits ASSET, and returns the payout as the answer gives it. */
export async function reward(app, userId = 7, amount = 50, fields = {}) {
  const { payouts } = await app.credit(userId, amount, { asset: ASSET, scope: STAR, ...fields });
  assert.equal(payouts.length, 1);
  return payouts[0];
}

export async function listPayouts(app, filter) {
  return (await ok(app.admin.get('payouts', { page_size: 100, ...filter }))).items;
}

/** Waits until an operator sees these fields on the payout, and returns it. */
export function payoutShows(app, { payout_id }, fields) {
  const look = async () => {
    const payout = (await listPayouts(app)).find((each) => each.payout_id === payout_id);
    assertFields(payout, fields);
    return payout;
  };
  return eventually(look, { timeoutMs: 60_000 });
}

/** Makes ASSET paid out to a receiver that refuses it, and returns a payout of 50 that has failed. */
export async function failedPayout(t, app) {
  await ok(app.admin.put(`assets/${ASSET}`, { paid_out: true, scoped: true }));
  await addWebhook(t, app, { ...TAKES_PAYOUTS, answer: answerWith(500), retry_seconds: [1] });
  return payoutShows(app, await reward(app), { status: 'failed' });
}

/** Calls reissue or mark-delivered. Returns the raw answer. */
export function resolvePayout(app, { payout_id }, action) {
  return app.admin.post(`payouts/${payout_id}/${action}`, { reason: 'checked with the app' });
}
