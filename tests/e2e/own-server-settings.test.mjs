import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import path from 'node:path';
import { it } from 'node:test';
import { newAuthority } from '../support/certificates.mjs';
import { hostOf, urlThrough, withOwnServer } from '../support/database-server.mjs';
import { eventually, install, refused } from '../support/index.mjs';
import { DatabaseProxy } from '../support/proxy.mjs';
import { refusesToStart } from '../support/starting.mjs';

const UNSAFE = {
  postgres: [
    [['--fsync=off'], /fsync = off/],
    [['--full-page-writes=off'], /full_page_writes = off/],
  ],
  mysql: [
    [['--innodb-flush-log-at-trx-commit=2'], /innodb_flush_log_at_trx_commit = 2/],
    [['--log-bin=binlog', '--sync-binlog=0'], /sync_binlog = 0/],
  ],
};

function durabilityTests(server) {
  it('that can lose commits stop a running node and a new one, by name', async (t) => {
    const site = await install(t, server);
    const app = await site.newApp();
    for (const [options, name] of UNSAFE[server.kind]) {
      await server.start(options);
      assert.match(await refusesToStart(site), name);
      await refused(app.move('credit', { user_id: 1, amount: 1 }), 503, 'UNAVAILABLE');
      assert.equal((await site.server.anonymous.get('/readyz')).status, 503);
      await eventually(() => assert.match(site.server.child.stderr, name));
    }
    await server.start();
    assert.equal((await eventually(() => app.credit(1, 1, { command_id: 'after' }))).balance_after, 1);
  });

  if (server.kind !== 'postgres') return;

  it('have synchronous_commit = off corrected for each transaction', async (t) => {
    await server.start(['--synchronous-commit=off']);
    const site = await install(t, server);
    assert.deepEqual(await site.sql('SHOW synchronous_commit'), [['off']]);
    await site.sql("ALTER TABLE entries ADD committed_with text DEFAULT current_setting('synchronous_commit')");
    await site.defaultApp().credit(1, 1);
    assert.deepEqual(await site.sql('SELECT committed_with FROM entries'), [['on']]);
  });
}

function tlsTests(server) {
  /** An installation with no nodes, on the server restarted with a certificate for `names`. */
  async function certifiedSite(t, names) {
    const site = await install(t, server, { nodes: 0, audit: false });
    const authority = newAuthority(site.folder);
    // The server's user can read only what is in its folder.
    const [cert, key] = Object.entries(authority.issue(names)).map(([name, file]) => {
      copyFileSync(file, path.join(server.folder, `${name}.pem`));
      return path.join(server.folder, `${name}.pem`);
    });
    const options = {
      postgres: ['--ssl=on', `--ssl-cert-file=${cert}`, `--ssl-key-file=${key}`],
      mysql: [`--ssl-cert=${cert}`, `--ssl-key=${key}`],
    };
    await server.start(options[server.kind]);
    return { site, sslrootcert: authority.cert };
  }

  const byName = (host) => host.replace('127.0.0.1', 'localhost');
  const through = (site, host, options) => ({ flags: { database: urlThrough(site, [host], options) } });

  it('with TLS are used by name or address, and hide the traffic', async (t) => {
    const { site, sslrootcert } = await certifiedSite(t, 'DNS:localhost,IP:127.0.0.1');
    const proxy = await DatabaseProxy.open(site.database);
    let readable = false;
    proxy.intercept(/INSERT INTO entries /).then(({ pass }) => {
      readable = true;
      pass();
    });
    const creditThrough = async (host, options) => {
      const node = await site.startServer(through(site, host, options));
      await site.defaultApp().on(node).credit(1, 1);
    };
    await creditThrough(proxy.host, { sslrootcert });
    await creditThrough(byName(proxy.host), { sslmode: 'verify-full', sslrootcert });
    await creditThrough(proxy.host, { sslmode: 'require' });
    assert.equal(readable, false);
    await creditThrough(proxy.host, { sslmode: 'disable' });
    assert.equal(readable, true);
  });

  it('with a certificate from another authority are refused', async (t) => {
    const { site } = await certifiedSite(t, 'DNS:localhost,IP:127.0.0.1');
    for (const options of [{ sslrootcert: newAuthority(site.folder).cert }, { sslmode: 'verify-full' }]) {
      assert.match(await refusesToStart(site, through(site, hostOf(server), options)), /certificate/i);
    }
  });

  it('with a certificate for another host are refused', async (t) => {
    const { site, sslrootcert } = await certifiedSite(t, 'DNS:db.example');
    for (const host of [hostOf(server), byName(hostOf(server))]) {
      assert.match(await refusesToStart(site, through(site, host, { sslrootcert })), /certificate/i);
    }
  });

  it('without TLS are refused when the URL asks for it', async (t) => {
    await server.start();
    const site = await install(t, server, { nodes: 0, audit: false });
    for (const sslmode of ['require', 'verify-full']) {
      assert.match(await refusesToStart(site, through(site, hostOf(server), { sslmode })), /SSL|TLS/);
    }
  });
}

withOwnServer("a database's settings", (server) => {
  durabilityTests(server);
  tlsTests(server);
});
