// Statements, and the exported entries that they must agree with.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { ok } from './client.mjs';
import { assertFields, pluck, sum } from './values.mjs';

export const ALL_TIME = { start_ms: 1, end_ms: Date.UTC(2200) };

export const statement = (app, period) => ok(app.admin.get('statement', period));

export async function assetStatement(app, period, asset = 'COIN') {
  return (await statement(app, period)).assets.find((each) => each.asset === asset);
}

/** The export's rows as objects of strings, read by SQLite's own CSV reader. */
export async function exportedEntries(app, period = ALL_TIME) {
  const { status, text } = await app.admin.get('wallet/entries.csv', period);
  assert.equal(status, 200, text.slice(0, 500));
  const script = ['-json', ':memory:', ".import --csv '|cat' file", 'SELECT * FROM file'];
  return JSON.parse(execFileSync('sqlite3', script, { input: text, encoding: 'utf8', maxBuffer: Infinity }) || '[]');
}

const total = (entries) => sum(pluck(entries, 'delta').map(Number));
const inPackets = (entries) => 0 - total(entries.filter(({ biz_type }) => biz_type.startsWith('red_packet_')));
const lineName = ({ biz_type, label }) => `${biz_type}/${label}`;

function linesOf(entries) {
  const lines = {};
  for (const entry of entries) {
    const line = (lines[lineName(entry)] ??= { credited: 0, debited: 0, entry_count: 0 });
    line[entry.delta > 0 ? 'credited' : 'debited'] += Math.abs(entry.delta);
    ++line.entry_count;
  }
  return lines;
}

/** A statement's movements as `{'biz_type/label': {credited, debited, entry_count}}`. */
export function movementsOf({ movements }) {
  return Object.fromEntries(movements.map(({ biz_type, label, ...sums }) => [lineName({ biz_type, label }), sums]));
}

/** Asserts that a statement is what all of the app's exported `entries` add up to. */
export function assertAddsUp({ start_ms, end_ms, assets }, entries) {
  const byTheEnd = entries.filter((entry) => entry.created_at_ms < end_ms);
  assert.deepEqual(pluck(assets, 'asset').sort(), [...new Set(pluck(byTheEnd, 'asset'))].sort());
  for (const shown of assets) {
    const closing = byTheEnd.filter((entry) => entry.asset === shown.asset);
    const opening = closing.filter((entry) => entry.created_at_ms < start_ms);
    assertFields(shown, {
      opening: total(opening),
      closing: total(closing),
      opening_in_packets: inPackets(opening),
      closing_in_packets: inPackets(closing),
    });
    assert.deepEqual(movementsOf(shown), linesOf(closing.filter((entry) => entry.created_at_ms >= start_ms)));
    assert.equal(
      shown.issued - shown.retired,
      total(closing) + inPackets(closing) - total(opening) - inPackets(opening),
    );
  }
}
