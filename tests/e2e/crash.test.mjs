import assert from 'node:assert/strict';
import { it } from 'node:test';
import { forEachDatabase, install, pluck, range, sum } from '../support/index.mjs';
import { SENDER, claim, inspect, newPacket, packetApp } from '../support/packets.mjs';

const SHARES = 2000;
const USERS = range(1000, SHARES);

/**
 * Has every user claim, each with a command id of their own, and calls `interrupt` once 300 have been paid.
 * Returns each user's claim, or `undefined` where no success came back.
 */
function storm(app, packet, interrupt) {
  let paid = 0;
  const attempt = async (user) => {
    const answer = await claim(app.player(user), packet, { command_id: 'grab' }).catch(() => undefined);
    if (answer?.status !== 200) return undefined;
    if (++paid === 300) await interrupt?.();
    return answer.body.data.claim;
  };
  return Promise.all(USERS.map(attempt));
}

async function interruptedStorm(t, database, signal) {
  const site = await install(t, database);
  const app = await packetApp(site);
  await app.credit(SENDER, 100_000);
  const packet = await newPacket(app, { total_amount: 100_000, packet_count: SHARES });
  let ending;
  const told = await storm(app, packet, async () => (ending = await site.server.stop(signal)));
  assert.ok(told.includes(undefined), 'the storm ended before the signal');
  await site.server.start();
  await site.assertBooksBalance();
  return { app, packet, told, ending };
}

function crashTests(database) {
  it('keeps every acknowledged claim through kill -9, and retries pay nothing twice', async (t) => {
    const { app, packet, told } = await interruptedStorm(t, database, 'SIGKILL');
    const acknowledged = told.filter(Boolean);
    const kept = await Promise.all(acknowledged.map((won) => app.balance(won.user_id)));
    assert.deepEqual(kept, pluck(acknowledged, 'amount'));

    const retried = await storm(app, packet);
    assert.deepEqual(
      retried.filter((_, index) => told[index]),
      acknowledged,
    );
    assert.equal(sum(pluck(retried, 'amount')), 100_000);
    assert.deepEqual(await Promise.all(USERS.map((user) => app.balance(user))), pluck(retried, 'amount'));
    await app.expectEvents('red_packet.claimed', SHARES);
  });

  it('answers every claim that it pays before it exits on SIGTERM', async (t) => {
    const { app, packet, told, ending } = await interruptedStorm(t, database, 'SIGTERM');
    assert.equal(ending.code, 0);
    assert.equal((await inspect(app, packet)).claimed_count, told.filter(Boolean).length);
  });
}

forEachDatabase('a server stopped in mid-storm', crashTests, { concurrency: 1 });
