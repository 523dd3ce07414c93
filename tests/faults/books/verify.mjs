// The verdict on a history: the installation holds all that was acknowledged, once, and nothing else.
import assert from 'node:assert/strict';
import { eventually, ok, pluck, range, sum } from '../../support/index.mjs';
import { differences, storedFacts } from './facts.mjs';
import { settlements } from './settlements.mjs';

const EVENT_OF_ENTRY = {
  credit: 'wallet.credited',
  debit: 'wallet.debited',
  transfer: 'wallet.transferred',
  red_packet_create: 'red_packet.created',
  red_packet_claim: 'red_packet.claimed',
  red_packet_refund: 'red_packet.refunded',
  gift_code_redeem: 'gift_code.redeemed',
  task_reward: 'task.claimed',
  exhibition_revenue: 'revenue.claimed',
};
const ENTRIES_OF_BUDGET = { house_packets: ['house_funding', 'house_return'], codes: ['gift_code_redeem'] };
const REPLAYS_AT_ONCE = 32;

function packetsEnd(site) {
  const look = async () => assert.deepEqual(await site.sql('SELECT count(*) FROM packets WHERE due_at > 0'), [['0']]);
  return eventually(look, { timeoutMs: 60_000, intervalMs: 200 });
}

/** Replays every call that was retried, and a sample of the rest. */
async function replay(app, calls) {
  const chosen = calls.filter((call, index) => call.attempts > 1 || index % 5 === 0);
  const work = async () => {
    while (chosen.length > 0) await chosen.pop().replay(app);
  };
  await Promise.all(range(0, REPLAYS_AT_ONCE).map(work));
}

async function assertFacts(site, expected, when) {
  const found = differences(expected, await storedFacts(site.database));
  assert.ok(found.length === 0, `${found.length} differences ${when}:\n${found.slice(0, 10).join('\n')}`);
}

function assertEvents(app, facts) {
  return eventually(async () => {
    const events = await app.events();
    assert.equal(new Set(pluck(events, 'event_id')).size, events.length, 'an event is in the feed twice');
    for (const [type, eventType] of Object.entries(EVENT_OF_ENTRY)) {
      const entries = facts.filter((fact) => fact.type === type && (type !== 'transfer' || fact.delta > 0));
      assert.equal(events.filter(({ event_type }) => event_type === eventType).length, entries.length, eventType);
    }
  });
}

async function assertBudgets(app, facts) {
  const { items } = await ok(app.admin.get('budgets'));
  for (const [source, types] of Object.entries(ENTRIES_OF_BUDGET)) {
    const issued = sum(
      pluck(
        facts.filter(({ type }) => types.includes(type)),
        'delta',
      ),
    );
    assert.equal(items.find((budget) => budget.source === source).spent, issued, `the budget of ${source}`);
  }
}

/** `calls` are those that were acknowledged. A refused one states no facts, so any row of its is a difference. */
export async function verify(site, app, calls) {
  for (const call of calls) call.assertConsistent();
  await packetsEnd(site);
  const facts = [...calls.flatMap((call) => call.facts(call.data)), ...(await settlements(app, calls))];
  // This comes first, because a replay would make good a command that was lost.
  await assertFacts(site, facts, 'between the history and the database');
  await replay(app, calls);
  await assertFacts(site, facts, 'after the replays');
  await assertEvents(app, facts);
  await assertBudgets(app, facts);
  await site.assertBooksBalance();
}
