import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { it } from 'node:test';
import { newAuthority } from '../support/certificates.mjs';
import { Client, databases, forEachDatabase, install, range, requestHead, writeRaw } from '../support/index.mjs';
import { refusesToStart } from '../support/starting.mjs';

async function certifiedSite(t, database) {
  const site = await install(t, database, { nodes: 0, audit: false });
  const authority = newAuthority(site.folder);
  const { cert, key } = authority.issue('IP:127.0.0.1');
  return { site, authority, flags: { 'tls-cert': cert, 'tls-key': key } };
}

/** The node as a client that trusts `authority` sees it. Clients speak through `http`, which leaves TLS to the agent. */
function overTls(server, authority, options) {
  const agent = new https.Agent({ ca: readFileSync(authority.cert), ...options });
  return { url: server.url.replace('https:', 'http:'), agent: Object.assign(agent, { protocol: 'http:' }) };
}

function listenerTests(database) {
  it('serves small and large answers to clients that check its certificate', async (t) => {
    const { site, authority, flags } = await certifiedSite(t, database);
    const server = await site.startServer({ flags });
    assert.match(server.url, /^https:/);
    for (const [user, maxVersion] of ['TLSv1.2', 'TLSv1.3'].entries()) {
      const secure = overTls(server, authority, { maxVersion, keepAlive: true, maxSockets: 4 });
      const app = site.defaultApp().on(secure);
      await Promise.all(range(0, 50).map(() => app.credit(user + 1, 1)));
      assert.equal(await app.balance(user + 1), 50);
      assert.ok((await new Client(secure).get('/openapi.json')).body.paths);
    }
    assert.equal((await server.stop()).code, 0);
  });

  it('answers neither plain HTTP nor TLS 1.1, and goes on serving', async (t) => {
    const { site, authority, flags } = await certifiedSite(t, database);
    const server = await site.startServer({ flags });
    const health = (options) => new Client(overTls(server, authority, options)).get('/healthz');
    assert.doesNotMatch(await writeRaw(server, requestHead('GET /healthz')).closed, /200 OK/);
    const old = { minVersion: 'TLSv1.1', maxVersion: 'TLSv1.1', ciphers: 'DEFAULT@SECLEVEL=0' };
    await assert.rejects(health(old), /alert protocol version/);
    assert.equal((await health()).status, 200);
  });

  it("does not start with a key that is missing or another certificate's", async (t) => {
    const { site, authority, flags } = await certifiedSite(t, database);
    for (const key of [undefined, 'absent.pem', authority.issue('IP:127.0.0.1').key]) {
      assert.match(await refusesToStart(site, { flags: { ...flags, 'tls-key': key } }), /--tls-key/);
    }
  });
}

forEachDatabase('a TLS listener', listenerTests, { on: databases.slice(0, 1) });
