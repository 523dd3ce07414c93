// A preloaded library mirrors what the node has synced of its files. After a kill, the mirror replaces them.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { closeSync, cpSync, existsSync, openSync, readSync, renameSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { databases, forEachDatabase } from '../support/index.mjs';
import { Load, ROUNDS, installRestartable } from './books/load.mjs';

const built = fileURLToPath(new URL('../../build/release/libpower_cut.so', import.meta.url));
const library = path.resolve(process.env.TEST_POWER_CUT || built);

const diskOf = (site) => path.join(site.folder, 'disk');

function powerOn(site) {
  cpSync(site.dataFolder, diskOf(site), { recursive: true, filter: (file) => !file.endsWith('-shm') });
  return site.server.start({
    env: { LD_PRELOAD: library, POWER_CUT_FOLDER: site.dataFolder, POWER_CUT_DISK: diskOf(site) },
  });
}

async function cutPower(site) {
  assert.equal((await site.server.kill()).signal, 'SIGKILL');
  rmSync(site.dataFolder, { recursive: true });
  renameSync(diskOf(site), site.dataFolder);
}

/** The salts in the WAL's header, which change when it is rewound. */
function walSalts(site) {
  const salts = Buffer.alloc(8);
  const file = openSync(`${site.database.url}-wal`);
  readSync(file, salts, { position: 16 });
  closeSync(file);
  return salts.toString('hex');
}

/** Waits for `look()` to change, and then for a few more answers. */
async function soonAfterChange(load, look) {
  await load.advance(1);
  const before = look();
  await load.until(() => look() !== before);
  await load.advance(randomInt(1, 100));
}

const MOMENTS = [
  (load) => load.advance(randomInt(100, 600)),
  // A checkpoint has begun to write to the database file.
  (load, site) => soonAfterChange(load, () => statSync(site.database.url).mtimeMs),
  // The WAL is being written over, so whatever the checkpoint did not sync is gone.
  (load, site) => soonAfterChange(load, () => walSalts(site)),
];

function powerCutTests(database) {
  it(`keeps its word through ${ROUNDS} power cuts: between checkpoints, in one, and after a rewind`, async (t) => {
    assert.ok(existsSync(library), `${library} is missing: build the target power_cut, or set TEST_POWER_CUT`);
    const site = await installRestartable(t, database);
    await site.server.stop();
    await powerOn(site);
    const load = await Load.start(t, site);
    for (let round = 0; round < ROUNDS; ++round) {
      await MOMENTS[round % MOMENTS.length](load, site);
      await cutPower(site);
      await powerOn(site);
    }
    await load.advance(100);
    await load.finish();
  });
}

forEachDatabase('a node that loses power under load', powerCutTests, {
  on: databases.filter(({ kind }) => kind === 'sqlite'),
});
