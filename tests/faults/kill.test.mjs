import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { it } from 'node:test';
import { forEachDatabase, sleep } from '../support/index.mjs';
import { Load, ROUNDS, installRestartable } from './books/load.mjs';

async function killWhileStarting(server) {
  const starting = server.start().catch((error) => assert.match(error.message, /SIGKILL/));
  await sleep(randomInt(60));
  await server.kill();
  await starting;
}

forEachDatabase('a node killed under load', (database) => {
  it(`keeps its word through ${ROUNDS} rounds of kill -9`, async (t) => {
    const site = await installRestartable(t, database);
    const load = await Load.start(t, site);
    for (let round = 0; round < ROUNDS; ++round) {
      await load.advance(randomInt(100, 600));
      // Straight after an answer, one that was given too early is not committed yet. Any other moment gets its turn too.
      if (round % 2 === 1) await sleep(randomInt(20));
      assert.equal((await site.server.kill()).signal, 'SIGKILL');
      if (round % 3 === 2) await killWhileStarting(site.server);
      await site.server.start();
    }
    await load.advance(100);
    assert.ok(load.unknowns >= ROUNDS, 'the kills interrupted nothing');
    await load.finish();
  });
});
