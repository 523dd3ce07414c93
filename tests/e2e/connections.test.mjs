// How the listener treats connections. None of it depends on the database, so one is enough.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { it } from 'node:test';
import { databases, install, pluck, requestHead, suite, writeRaw } from '../support/index.mjs';

function newCertificate(folder) {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => path.join(folder, name));
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=laisee -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { 'tls-cert': cert, 'tls-key': key };
}

function connectionTests(site) {
  it('that stall in mid-request are closed, and hold up nobody', { timeout: 60_000 }, async () => {
    const app = await site.newApp();
    const head = requestHead('POST /api/v1/server/wallet/credit', { ...app.backend.headers, 'content-length': 1000 });
    const stalled = [head.slice(0, 20), `${head}{"amount"`].map((text) => writeRaw(site.server, text));
    const dripping = writeRaw(site.server, head);
    const drip = setInterval(() => dripping.socket.write(' '), 500).unref();
    await app.credit(1, 1);
    const received = await Promise.all(pluck([...stalled, dripping], 'closed'));
    clearInterval(drip);
    for (const text of received) assert.doesNotMatch(text, /^HTTP\/1.1 [25]/);
  });

  it('can use TLS, and then get nothing in the clear', async (t) => {
    const own = await install(t, site.target, { nodes: 0 });
    const flags = newCertificate(own.folder);
    const server = await own.startServer({ flags });
    assert.match(server.url, /^https:/);
    const [response] = await once(
      https.get(`${server.url}/healthz`, { ca: readFileSync(flags['tls-cert']) }),
      'response',
    );
    assert.equal(response.resume().statusCode, 200);
    assert.doesNotMatch(await writeRaw(server, requestHead('GET /healthz')).closed, /HTTP\/1.1 200/);
  });
}

suite('connections', connectionTests, { on: databases.slice(0, 1) });
