import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { it } from 'node:test';
import { postgresDatabases, urlThrough } from '../support/database-server.mjs';
import { Child, Database, eventually, forEachDatabase, install } from '../support/index.mjs';
import { freePorts } from '../support/starting.mjs';
import { Storm } from '../support/storm.mjs';

/** Pools the installation's database in two connections, fewer than one node opens. Returns it as seen through the pool. */
async function startPgBouncer(t, site) {
  const { hostname, port, username, password } = new URL(site.database.url);
  const [listenPort] = await freePorts(1);
  const [users, settings] = ['users.txt', 'pgbouncer.ini'].map((name) => path.join(site.folder, name));
  writeFileSync(users, `"${decodeURIComponent(username)}" "${decodeURIComponent(password)}"\n`);
  writeFileSync(
    settings,
    `[databases]
* = host=${hostname} port=${port || 5432}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${listenPort}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = ${users}
pool_mode = transaction
default_pool_size = 2
`,
  );
  // It refuses to run as root.
  const pooler = new Child('/usr/sbin/pgbouncer', [...(process.getuid() === 0 ? ['--user=nobody'] : []), settings]);
  t.after(() => pooler.finish(0));
  const pooled = new Database({ kind: 'postgres', url: urlThrough(site, [`127.0.0.1:${listenPort}`]) });
  await eventually(() => pooled.sql('SELECT 1'));
  return pooled;
}

function poolTests(database) {
  it('migrate, pay a storm and survive a kill, and leave no setting on the shared connections', async (t) => {
    const site = await install(t, database, { nodes: 0 });
    const pooled = await startPgBouncer(t, site);
    const start = () => site.startServer({ flags: { database: pooled.url } });
    const [survivor, victim] = await Promise.all([start(), start()]);
    const storm = await Storm.start(t, site);
    await victim.kill();
    await storm.paysThrough(survivor);
    await storm.finish();

    const settings = "SELECT name, setting FROM pg_settings WHERE context = 'user' AND name !~* 'encoding' ORDER BY name";
    assert.deepEqual(await pooled.sql(settings), await site.sql(settings));
  });
}

forEachDatabase("two nodes behind PgBouncer's transaction mode", poolTests, { on: postgresDatabases });
