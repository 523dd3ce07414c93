import assert from 'node:assert/strict';
import { once } from 'node:events';
import { it } from 'node:test';
import { Worker } from 'node:worker_threads';
import { forEachDatabase, install, pluck } from '../support/index.mjs';
import { storedFacts } from './books/facts.mjs';
import { Load } from './books/load.mjs';
import { verify } from './books/verify.mjs';

async function succeeds(pending) {
  const { code, stderr } = await pending;
  assert.equal(code, 0, stderr);
}

/** Backs `site` up as the docs say. Resolves to a function that restores the backup as the empty `copy`. */
async function backUp(site, copy) {
  if (site.kind === 'sqlite') {
    await succeeds(site.run(['backup', copy.dataFolder]));
    return () => copy.startServer();
  }
  const workerData = { kind: site.kind, url: site.database.url };
  const [statements] = await once(
    new Worker(new URL('books/dump-worker.mjs', import.meta.url), { workerData }),
    'message',
  );
  return async () => {
    for (const settings of [copy.storage, copy.serveSettings]) Object.assign(settings.env, site.storage.env);
    await copy.sql(statements);
    await succeeds(copy.run(['restored']));
    return copy.startServer();
  };
}

forEachDatabase('a backup taken under load', (database) => {
  it('restores to one instant: all that was acknowledged before it, and no command in part', async (t) => {
    const site = await install(t, database);
    const copy = await install(t, database, { nodes: 0, env: { LAISEE_ADMIN_KEY: site.adminKey } });
    const load = await Load.start(t, site);
    await load.advance(1000);
    const began = performance.now();
    const restore = await backUp(site, copy);
    const ended = performance.now();
    await load.advance(300);
    await load.finish();
    assert.equal(load.unknowns, 0, 'the backup disturbed the load');

    const app = load.app.on(await restore());
    const keys = new Set(pluck(await storedFacts(copy.database), 'key'));
    const isRestored = (call) => call.facts(call.data).some(({ key }) => keys.has(key));
    const meanwhile = load.acknowledged.filter((call) => call.acknowledgedAt >= began && call.startedAt <= ended);
    const earlier = load.acknowledged.filter((call) => call.acknowledgedAt < began);
    assert.ok(meanwhile.length > 0);
    await verify(copy, app, [...earlier, ...meanwhile.filter(isRestored)]);
    await app.credit(1, 1);

    // The copy lacks the later commands, so this shows that a loss would be seen.
    await assert.rejects(
      verify(
        copy,
        app,
        load.acknowledged.filter((call) => !call.packetOf),
      ),
      /lost: /,
    );
  });
});
