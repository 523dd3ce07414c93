// A node that must stay within its memory, and be well again when the test is over.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { it } from 'node:test';
import { ascending, eventually, install } from '../../support/index.mjs';
import { disperse } from './crowd.mjs';

const RESIDENT_MB_MAX = 256;
// The kernel's cap is on what the node has mapped, which includes thread stacks and the allocator's reserve.
const MAPPED_MB_MAX = 768;
const QUIET_DESCRIPTORS_MAX = 400;

function peakMegabytes(pid) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Math.round(status.match(/VmHWM:\s*(\d+) kB/)[1] / 1024);
}

/** Defines a test. `attack(t, site)` resolves to the connections that it still has open. */
export function withstands(title, database, attack) {
  it(title, { timeout: 300_000 }, async (t) => {
    const site = await install(t, database);
    const { pid } = site.server.child.process;
    execFileSync('prlimit', [`--pid=${pid}`, `--data=${MAPPED_MB_MAX << 20}`]);
    const sockets = await attack(t, site).catch(async (error) => {
      const { signal, stderr } = await site.server.kill();
      t.diagnostic(`the node ended by ${signal}, and its log ends: ${stderr.slice(-500)}`);
      throw error;
    });
    disperse(sockets ?? []);

    await eventually(() =>
      assert.ok(readdirSync(`/proc/${pid}/fd`).length < QUIET_DESCRIPTORS_MAX, 'connections leaked'),
    );
    const app = await eventually(() => site.newApp());
    assert.equal((await app.credit(1, 5)).balance_after, 5);
    assert.equal((await site.server.anonymous.get('/readyz')).status, 200);
    const peak = peakMegabytes(pid);
    t.diagnostic(`peak memory ${peak} MB`);
    assert.ok(peak <= RESIDENT_MB_MAX, `the node took ${peak} MB`);
  });
}

export function describeLatencies(milliseconds) {
  const sorted = ascending(milliseconds);
  const at = (share) => Math.round(sorted[Math.floor(share * (sorted.length - 1))]);
  return `median ${at(0.5)} ms, p99 ${at(0.99)} ms, worst ${at(1)} ms`;
}
