import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { hostOf, urlThrough } from '../support/database-server.mjs';
import { Database, command, countCodes, eventually, install, ok, pluck, range, sum } from '../support/index.mjs';
import { Storm } from '../support/storm.mjs';
import { GaleraCluster, status } from './galera.mjs';

const sqlOn = (member, site, sql) => new Database({ kind: 'mysql', url: urlThrough(site, [hostOf(member)]) }).sql(sql);

describe('two nodes on a Galera cluster of three', () => {
  const cluster = new GaleraCluster();
  const [first, second, third] = cluster.members;
  before(() => cluster.start());
  after(() => cluster.remove());

  /** A node for each list of members. The test's own statements go to the third, which is never killed. */
  async function siteOn(t, ...lists) {
    await third.sql('SET GLOBAL wsrep_sync_wait = 1');
    const site = await install(t, third, { nodes: 0 });
    for (const member of cluster.members) await eventually(() => sqlOn(member, site, 'SELECT 1'));
    const start = (members) => site.startServer({ flags: { database: urlThrough(site, members.map(hostOf)) } });
    for (const members of lists) await start(members);
    return site;
  }

  function assertMembersAgree(site) {
    const checksums = (member) => sqlOn(member, site, 'CHECKSUM TABLE packets, claims, accounts, entries, receipts');
    return eventually(async () => {
      const [one, ...others] = await Promise.all(cluster.members.map(checksums));
      for (const other of others) assert.deepEqual(other, one);
    });
  }

  async function conflicts() {
    const names = ['wsrep_local_cert_failures', 'wsrep_local_bf_aborts'];
    const counts = await Promise.all([first, second].flatMap((member) => names.map((name) => status(member, name))));
    return sum(counts.map(Number));
  }

  for (const [victim, role] of [
    [first, 'the member that they write to'],
    [second, 'another member'],
  ]) {
    it(`lose no claim when ${role} is killed, and rejoins`, async (t) => {
      const site = await siteOn(t, cluster.members, cluster.members);
      const storm = await Storm.start(t, site);
      await victim.crash();
      try {
        await storm.paysThrough(...site.servers);
      } finally {
        await cluster.join(victim);
      }
      await storm.paysThrough(...site.servers);
      await storm.finish();
      await assertMembersAgree(site);
    });
  }

  it('lose no claim when each writes to a different member', async (t) => {
    const site = await siteOn(t, [first], [second]);
    const earlier = await conflicts();
    const storm = await Storm.start(t, site);
    for (let round = 0; round < 10; ++round) await storm.paysThrough(...site.servers);
    await storm.finish();
    await assertMembersAgree(site);
    const count = (await conflicts()) - earlier;
    assert.ok(count > 0, 'the members never wrote at once');
    t.diagnostic(`Galera counted ${count} conflicts`);
  });

  it('neither overspend nor repeat a command sent to two members at once', async (t) => {
    const site = await siteOn(t, [first], [second]);
    const app = await site.newApp();
    const nodes = site.servers.map((server) => app.on(server));
    for (const user of range(1, 100)) {
      const credit = command({ user_id: user, amount: 100 });
      const credited = await Promise.all(nodes.map((node) => ok(node.move('credit', credit))));
      assert.deepEqual(pluck(credited, 'balance_after'), [100, 100]);
      const debits = await Promise.all(nodes.map((node) => node.move('debit', { user_id: user, amount: 100 })));
      assert.deepEqual(countCodes(debits), { OK: 1, INSUFFICIENT_BALANCE: 1 });
    }
    await assertMembersAgree(site);
  });
});
