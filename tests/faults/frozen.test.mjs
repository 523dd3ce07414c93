import assert from 'node:assert/strict';
import { it } from 'node:test';
import { eventually, forEachDatabase, install } from '../support/index.mjs';
import { refusesToStart } from '../support/starting.mjs';
import { Load } from './books/load.mjs';

const refunds = async (site) => +(await site.sql("SELECT count(*) FROM entries WHERE biz_type = 'red_packet_refund'"));

forEachDatabase('a node frozen under load', (database) => {
  if (database.kind === 'sqlite') {
    it('keeps its folder from a second node, and goes on when it wakes', async (t) => {
      const site = await install(t, database);
      const load = await Load.start(t, site);
      await load.advance(300);
      site.server.child.process.kill('SIGSTOP');
      await refusesToStart(site);
      site.server.child.process.kill('SIGCONT');
      await load.advance(300);
      await load.finish();
    });
    return;
  }

  it('yields its work to a live one, and repeats none of it', async (t) => {
    const site = await install(t, database, { nodes: 2 });
    const [live, frozen] = site.servers;
    const load = await Load.start(t, site);
    // Straight after its answers a busy node is in its next batch, and so is likely to hold locks.
    await load.advance(100, frozen);
    frozen.child.process.kill('SIGSTOP');
    const refundsBefore = await refunds(site);
    await load.advance(100, live);
    await eventually(async () => assert.ok((await refunds(site)) > refundsBefore, 'the live node refunds nothing'));
    frozen.child.process.kill('SIGCONT');
    await load.advance(100, frozen);
    assert.ok(
      load.calls.some((call) => call.successes.length > 1),
      'no call was answered by both nodes',
    );
    await load.finish();
  });
});
