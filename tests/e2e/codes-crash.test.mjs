import assert from 'node:assert/strict';
import { it } from 'node:test';
import {
  PRIZE,
  act,
  create,
  finished,
  getBatch,
  importedBatch,
  redeem,
  rolledBack,
  sharedBatch,
  upload,
  limitCodes,
} from '../support/codes.mjs';
import { assertFields, eventually, forEachDatabase, install, ok, range } from '../support/index.mjs';

const CODE_COUNT = 20_000;
const REDEMPTION_COUNT = 1500;

/** Kills the node as soon as `progress` shows in the batch. */
async function killOnceBegun(site, app, batch, progress) {
  await eventually(async () => assert.ok(progress(await getBatch(app, batch)) > 0), { intervalMs: 1 });
  await site.server.kill();
}

/** Asserts that a killed node left part of the rows. */
async function assertPartial(site, rows, total) {
  const count = Number(await site.sql(`SELECT COUNT(*) FROM ${rows}`));
  assert.ok(count > 0 && count < total, `killed at ${count} of ${total}`);
}

forEachDatabase(
  'killed half-way',
  (database) => {
    it('generation resumes and ends with the exact count', async (t) => {
      const site = await install(t, database);
      const app = await site.newApp();
      const { batch } = await ok(create(app, { count: CODE_COUNT }));
      await killOnceBegun(site, app, batch, ({ generated }) => generated);
      await assertPartial(site, 'listed_codes', CODE_COUNT);
      await site.server.start();
      const { codes, generated, remaining } = await finished(app, batch);
      assert.deepEqual([generated, remaining, codes.length, new Set(codes).size], Array(4).fill(CODE_COUNT));
      for (const user of [1, CODE_COUNT]) await ok(redeem(app.player(user), codes[user - 1]));
    });

    it('an import resumes by itself and ends with every code', async (t) => {
      const site = await install(t, database);
      const app = await site.newApp();
      const batch = await importedBatch(app);
      const codes = range(0, CODE_COUNT).map((nth) => `PARTNER${nth}`);
      const interrupted = assert.rejects(upload(app, batch, codes.join('\n')));
      await killOnceBegun(site, app, batch, ({ generated }) => generated);
      await interrupted;
      await assertPartial(site, 'listed_codes', CODE_COUNT);
      await site.server.start();
      const imported = await finished(app, batch);
      assert.equal(imported.generated, CODE_COUNT);
      assert.deepEqual(imported.codes.sort(), codes.sort());
      assertFields(await ok(upload(app, batch, codes.slice(0, 1000).join('\n'))), { added: 0, skipped: 1000 });
    });

    it('a rollback resumes and takes each reward once', async (t) => {
      const site = await install(t, database);
      const app = await site.newApp();
      const users = range(1, 50);
      const each = REDEMPTION_COUNT / users.length;
      await limitCodes(app, { attempts_per_account: 0 });
      const batch = await sharedBatch(app, 'LEAKED', { max_redemptions: REDEMPTION_COUNT, per_player_limit: each });
      await Promise.all(
        users.map(async (user) => {
          const player = app.player(user);
          // With coins of their own, players would show a reward that was taken twice.
          await app.credit(user, 1000);
          for (let count = 0; count < each; count++) await ok(redeem(player, 'LEAKED'));
        }),
      );
      await ok(act(app, batch, 'rollback', { reason: 'leaked' }));
      await killOnceBegun(site, app, batch, ({ rollback }) => rollback.processed);
      await assertPartial(site, 'entries WHERE delta < 0', REDEMPTION_COUNT);
      await site.server.start();
      const totals = [{ asset: 'COIN', taken: REDEMPTION_COUNT * PRIZE, shortfall: 0 }];
      assertFields(await rolledBack(app, batch), {
        redemptions: REDEMPTION_COUNT,
        processed: REDEMPTION_COUNT,
        totals,
      });
      for (const user of users) assert.equal(await app.balance(user), 1000);
    });
  },
  { concurrency: 1 },
);
