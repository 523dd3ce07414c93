import assert from 'node:assert/strict';
import { it } from 'node:test';
import { dropConnections } from '../support/idle-connections.mjs';
import { command, forEachDatabase, install, ok, pluck, refused } from '../support/index.mjs';
import { claim, newPacket, packetApp } from '../support/packets.mjs';

const writeLock = (kind) => (kind === 'sqlite' ? 'BEGIN IMMEDIATE' : 'BEGIN; SELECT balance FROM accounts FOR UPDATE');

forEachDatabase('trouble with the database', (database) => {
  it('gives a 503 while the write lock is held, and passes without a restart', async (t) => {
    const site = await install(t, database);
    const app = await site.newApp();
    await app.credit(1, 100);
    const request = command({ user_id: 1, amount: 10 });
    const release = await site.database.hold(writeLock(site.kind));
    const answer = await app.move('credit', request);
    const balanceMeanwhile = await app.balance(1);
    await release();

    await refused(answer, 503, 'UNAVAILABLE');
    assert.match(answer.headers['retry-after'], /^\d+$/);
    assert.equal(balanceMeanwhile, 100);
    assert.equal((await ok(app.move('credit', request))).balance_after, 110);
    assert.equal((await app.credit(1, 1)).balance_after, 111);
  });

  if (database.kind === 'sqlite') return;

  it('goes unnoticed when idle connections are dropped', async (t) => {
    const site = await install(t, database);
    const app = await packetApp(site);
    const packet = await newPacket(app, { split: 'equal' });
    for (const user of [2, 3, 4]) {
      assert.ok((await dropConnections(site)) > 0);
      await ok(claim(app.player(user), packet));
      assert.deepEqual(pluck(await app.entries(user), 'delta'), [20]);
    }
  });
});
