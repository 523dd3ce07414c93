import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { it } from 'node:test';
import { suiteServer } from '../support/database-server.mjs';
import { forEachDatabase, install, sleep } from '../support/index.mjs';
import { Load, installRestartable } from './books/load.mjs';
import { onSmallDisk, whileFull } from './books/small-disk.mjs';

const OUTAGE_MS = 1000;

/** Waits until writes fail, and leaves them failing for a while. */
async function outage(load, site) {
  await load.falter();
  await sleep(OUTAGE_MS);
  assert.equal((await site.server.anonymous.get('/healthz')).status, 200);
}

function sqliteTests(database) {
  it('refuses with 503, resumes unaided when there is room, and survives a kill meanwhile', async (t) => {
    const site = await installRestartable(t, database);
    const load = await Load.start(t, site);
    for (const killed of [false, true]) {
      await whileFull(async () => {
        await outage(load, site);
        assert.match(site.server.child.stderr, /disk is full/);
        if (killed) await site.server.kill();
      });
      if (killed) await site.server.start();
      await load.advance(300);
    }
    await load.finish();
  });

  it('is no different from a limit on the size of files', async (t) => {
    const site = await install(t, database);
    const load = await Load.start(t, site);
    const limit = (bytes) => execFileSync('prlimit', [`--pid=${site.server.child.process.pid}`, `--fsize=${bytes}:`]);
    // Not at a page's end, so that a write is cut short.
    limit(5_000_001);
    await outage(load, site);
    limit('unlimited');
    await load.advance(300);
    await load.finish();
  });
}

function serverTests({ kind }) {
  const server = suiteServer(kind);

  it('refuses with 503, and resumes unaided when the database has room', async (t) => {
    await server.start();
    const site = await install(t, server);
    const load = await Load.start(t, site);
    await whileFull(() => outage(load, site));
    // Either server may give up when its disk is full.
    await server.sql('SELECT 1').catch(() => server.restart());
    await load.advance(300);
    await load.finish();
  });
}

onSmallDisk(() => {
  const define = (database) => (database.kind === 'sqlite' ? sqliteTests : serverTests)(database);
  forEachDatabase('a full disk under load', define, { concurrency: 1 });
});
