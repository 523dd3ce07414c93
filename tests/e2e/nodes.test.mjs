import assert from 'node:assert/strict';
import { it } from 'node:test';
import { skewedClock } from '../support/clock.mjs';
import { urlThrough } from '../support/database-server.mjs';
import {
  App,
  eventually,
  forEachDatabase,
  install,
  ok,
  pluck,
  range,
  refused,
  secondsFromNow,
  serverDatabases,
  sleep,
  sleepPast,
  unauthenticated,
} from '../support/index.mjs';
import { claim, configure, newPacket, packetApp, reaches, send } from '../support/packets.mjs';
import { DatabaseProxy } from '../support/proxy.mjs';
import { refusesToStart } from '../support/starting.mjs';
import { Storm } from '../support/storm.mjs';

const SKEW_SECONDS = 20;

function nodeTests(database) {
  /** Starts a node, and holds it at the first statement that matches. */
  async function startUntil(site, pattern, env) {
    const proxy = await DatabaseProxy.open(site.database);
    const held = proxy.intercept(pattern);
    const started = site.startServer({ flags: { database: urlThrough(site, [proxy.host]) }, env });
    return { started, ...(await held) };
  }

  /** One node whose clock is ahead of the database's, and one whose clock is behind. */
  async function skewedSite(t) {
    const site = await install(t, database, { nodes: 0 });
    for (const sign of [1, -1]) {
      const server = await site.startServer(skewedClock(sign * SKEW_SECONDS));
      const skewMs = (await eventually(() => Date.parse(server.logs[0].time))) - Date.now();
      assert.ok(sign * skewMs > SKEW_SECONDS * 500, `the node's clock is off by only ${skewMs} ms`);
    }
    return site;
  }

  it('migrate at the same instant, and agree on the secrets that one of them generates', async (t) => {
    const site = await install(t, database, { nodes: 0 });
    const noSecrets = { LAISEE_ADMIN_KEY: undefined, LAISEE_JWT_SECRET: undefined };
    const nodes = await Promise.all(range(0, 4).map(() => startUntil(site, /CREATE TABLE/, noSecrets)));
    for (const { pass } of nodes) pass();
    const servers = await Promise.all(pluck(nodes, 'started'));

    const printed = servers.map(({ child }) => child.stdout).join('');
    const shownOnce = (name) => {
      const shown = [...printed.matchAll(new RegExp(`^${name}=(.+)$`, 'gm'))];
      assert.equal(shown.length, 1, name);
      return shown[0][1];
    };
    const credentials = { code: 'default', apiKey: shownOnce('LAISEE_ADMIN_KEY'), jwtSecret: shownOnce('LAISEE_JWT_SECRET') };
    for (const [index, server] of servers.entries()) {
      const app = new App(server, credentials);
      assert.equal((await app.credit(1, 1)).balance_after, index + 1);
      await ok(app.player(1).get('wallet'));
    }
  });

  it('finish a migration that one died in', async (t) => {
    const site = await install(t, database, { nodes: 0 });
    const { started } = await startUntil(site, /CREATE TABLE[A-Z ]* claims /);
    await Promise.all([assert.rejects(started), site.servers.pop().kill()]);
    await site.startServer();
    const app = await packetApp(site);
    await ok(claim(app.player(2), await newPacket(app)));
  });

  it('pay a storm with their clocks far apart', async (t) => {
    await (await Storm.start(t, await skewedSite(t))).finish();
  });

  it('lose no credit when both pay one account', async (t) => {
    const site = await install(t, database, { nodes: 2 });
    const here = await packetApp(site);
    const apps = [here, here.on(site.servers[1])];
    const balances = [];
    await Promise.all(
      range(0, 8).map(async (lane) => {
        for (let count = 0; count < 25; count++) balances.push((await apps[lane % 2].credit(777, 1)).balance_after);
      }),
    );
    assert.equal(new Set(balances).size, 200);
    assert.equal(await here.balance(777), 200);
  });

  it("stamp and expire packets by the database's clock, not their own", async (t) => {
    const site = await skewedSite(t);
    const app = await packetApp(site, { expire_seconds: 4 });
    const nodes = site.servers.map((server) => app.on(server));
    const packets = [];
    for (const [index, node] of nodes.entries()) {
      const before = Date.now();
      const packet = await newPacket(node);
      assert.ok(before <= packet.created_at_ms && packet.created_at_ms <= Date.now(), `node ${index} used its own clock`);
      for (const [user, claimedOn] of nodes.entries()) await ok(claim(claimedOn.player(10 + user), packet));
      packets.push(packet);
    }
    for (const packet of packets) {
      await sleepPast(packet.expires_at_ms);
      for (const node of nodes) await refused(claim(node.player(20), packet), 409, 'RED_PACKET_EXPIRED');
      assert.ok((await reaches(app, packet, 'refunded')).refund.created_at_ms >= packet.expires_at_ms);
    }
  });

  it("judge a token's expiry by the database's clock too", async (t) => {
    const site = await skewedSite(t);
    const app = await site.newApp();
    for (const node of site.servers.map((server) => app.on(server))) {
      await ok(node.player(1, { exp: secondsFromNow(SKEW_SECONDS / 2) }).get('wallet'));
      await unauthenticated(node.player(1, { exp: secondsFromNow(-SKEW_SECONDS / 2) }).get('wallet'));
    }
  });

  it('obey a changed setting and revoked keys a second later', async (t) => {
    const site = await install(t, database, { nodes: 2 });
    const here = await packetApp(site);
    const there = here.on(site.servers[1]);
    const player = there.player(2);
    await ok(player.get('wallet'));
    const [[apiKey], [tokenKey]] = await Promise.all(
      ['api-keys', 'token-keys'].map(async (path) => (await ok(here.admin.get(path))).items),
    );
    await configure(here, { enabled: false });
    await ok(here.admin.delete(`api-keys/${apiKey.key_id}`));
    await ok(here.admin.delete(`token-keys/${tokenKey.key_id}`));
    await sleep(1000);
    await Promise.all([
      unauthenticated(there.backend.get('events')),
      unauthenticated(player.get('wallet')),
      refused(send(there.client('/api/v1/server/users/1/', site.adminKey)), 409, 'RED_PACKET_DISABLED'),
    ]);
  });
}

forEachDatabase('several nodes', nodeTests, { on: serverDatabases, concurrency: 1 });

forEachDatabase('a database from a newer version', (database) => {
  it('is refused, and left as it is', async (t) => {
    const site = await install(t, database);
    await site.server.stop();
    await site.sql('UPDATE laisee SET schema_version = schema_version + 1');
    assert.match(await refusesToStart(site), /newer laisee/);
    const audit = await site.run(['audit']);
    assert.equal(audit.code, 2);
    assert.match(audit.stderr, /newer laisee/);
    await site.sql('UPDATE laisee SET schema_version = schema_version - 1');
    await site.server.start();
  });
});
