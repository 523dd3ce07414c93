// Today's binary on the databases that released versions made. tests/fixtures/make.mjs adds one.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { it } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { PRIZE, finished, redeem } from '../support/codes.mjs';
import { SQLITE } from '../support/destinations.mjs';
import { grantDone, runGrant } from '../support/grants.mjs';
import { App, assertFields, forEachDatabase, install, ok, unauthenticated } from '../support/index.mjs';
import { browserAfter, signIn } from '../support/operators.mjs';
import { reaches } from '../support/packets.mjs';
import { ALL_TIME, assertAddsUp, exportedEntries, statement } from '../support/statements.mjs';

const FIXTURES = new URL('../fixtures/', import.meta.url);
const CLOSED_USER = 9;
const versions = readdirSync(FIXTURES).filter((name) => /^\d/.test(name));
assert.ok(versions.length > 0, 'there is no fixture');

const read = (version, name) => readFileSync(new URL(`${version}/${name}`, FIXTURES));

/** `actual` without the fields, at any depth, that `known` lacks: a later version may add some. */
function asKnown(actual, known) {
  if (Array.isArray(actual)) return actual.map((item, index) => asKnown(item, known?.[index]));
  if (!(actual instanceof Object && known instanceof Object)) return actual;
  return Object.fromEntries(Object.keys(known).map((name) => [name, asKnown(actual[name], known[name])]));
}

const assertKnown = (actual, known) => assert.deepEqual(asKnown(actual, known), known);

async function unpack(t, version, env) {
  const site = await install(t, SQLITE, { nodes: 0, env });
  mkdirSync(site.dataFolder, { mode: 0o700 });
  writeFileSync(site.database.url, gunzipSync(read(version, 'laisee.db.gz')));
  writeFileSync(path.join(site.dataFolder, 'master.key'), read(version, 'master.key'), { mode: 0o600 });
  // Serving migrates it.
  await site.startServer();
  await site.assertBooksBalance();
  return site;
}

async function assertAsItWas(server, known) {
  const app = new App(server, known.credentials);
  const operator = await browserAfter(server, signIn(server, known.operator.name, known.operator.password));
  assertKnown(await ok(app.backend.post(known.replay.path, known.replay.request)), known.replay.answer);
  for (const [route, data] of Object.entries(known.reads)) assertKnown(await ok(operator.get(route)), data);
  await unauthenticated(app.player(CLOSED_USER).get('wallet'));

  assertFields(await reaches(app, known.openPacket, 'refunded'), known.openPacket);
  assertFields(await finished(app, known.unfinishedImport), known.unfinishedImport);
  for (const code of known.unusedCodes) await ok(redeem(app.player(500), code));
  assert.equal(await app.balance(500), known.unusedCodes.length * PRIZE);
  await ok(runGrant(app, known.readyGrant));
  assertKnown((await grantDone(app, known.readyGrant)).paid, known.readyGrant.totals);
  const period = { ...ALL_TIME, end_ms: Date.now() };
  assertAddsUp(await statement(app, period), await exportedEntries(app, period));
}

forEachDatabase('an earlier database', (database) => {
  for (const version of versions) {
    const known = JSON.parse(read(version, 'known.json'));
    const env = { LAISEE_ADMIN_KEY: known.credentials.adminKey };

    it(`from ${version} opens, passes the audit, and works as it did`, async (t) => {
      const source = await unpack(t, version, env);
      if (database.kind === 'sqlite') return assertAsItWas(source.server, known);

      await source.server.stop();
      const keys = { env: { ...env, LAISEE_MASTER_KEY: read(version, 'master.key').toString().trim() } };
      const copy = await install(t, database, { nodes: 0, audit: false, ...keys });
      const { code, stdout, stderr } = await source.run(['copy'], { flags: { 'to-database': copy.database.url } });
      assert.equal(code, 0, stdout + stderr);
      await assertAsItWas(await copy.startServer(), known);
      assert.equal((await copy.run(['audit'], keys)).code, 0);
    });
  }
});
