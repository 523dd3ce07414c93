import assert from 'node:assert/strict';
import { it } from 'node:test';
import { LOOPBACK, SQLITE } from '../support/destinations.mjs';
import { ok, pluck, range, suite } from '../support/index.mjs';
import { Nats } from '../support/nats.mjs';
import { claim, newPacket, packetApp } from '../support/packets.mjs';

/** Asserts that the stream comes to hold each of the app's `count` events once. */
async function assertRelayed(nats, destination, count) {
  await destination.caughtUp(count);
  const ids = pluck(await destination.app.events(), 'event_id');
  assert.deepEqual(pluck(await nats.messages(), 'id').sort(), ids.sort());
}

function natsTests(site) {
  it('stores each event in order, under its type and its id', async (t) => {
    const [app, nats] = await Promise.all([packetApp(site), Nats.open(t)]);
    await nats.addStream('live.rewards');
    const destination = await nats.connect(app, { subject_prefix: 'live.rewards', event_types: ['red_packet.*'] });
    await ok(claim(app.player(9007199254740993n), await newPacket(app, { packet_count: 1 })));
    await destination.caughtUp(4);
    const asStored = (event) => ({ subject: `live.rewards.${event.event_type}`, id: event.event_id, event });
    assert.deepEqual(await nats.messages(), (await app.events()).slice(1).map(asStored));
  });

  it('does not count an event as delivered until a stream has it', async (t) => {
    const [app, nats] = await Promise.all([site.newApp(), Nats.open(t)]);
    const destination = await nats.connect(app, { timeout_seconds: 1 });
    await app.credit(1, 1);
    assert.ok((await destination.fails({ status: 'retrying' })).reason);
    await nats.addStream();
    await assertRelayed(nats, destination, 1);
  });

  it('loses and repeats nothing over a restart of the broker', async (t) => {
    const [app, nats] = await Promise.all([site.newApp(), Nats.open(t)]);
    await nats.addStream();
    const destination = await nats.connect(app, { timeout_seconds: 1 });
    const creditMany = () => Promise.all(range(1, 100).map((user) => app.credit(user, 1)));
    await creditMany();
    await nats.stop();
    await creditMany();
    await destination.fails({ status: 'retrying' });
    await nats.start();
    await assertRelayed(nats, destination, 200);
  });

  for (const login of [{ token: 'the-token' }, { user: 'relay', pass: 'pass:word' }]) {
    it(`signs in with a ${Object.keys(login).join(' and ')}, and fails with a wrong one`, async (t) => {
      const [app, nats] = await Promise.all([site.newApp(), Nats.open(t, login)]);
      await nats.addStream();
      const destination = await nats.connect(app, { secret: 'wrong', event_types: ['wallet.*'] });
      await app.credit(1, 1);
      assert.match((await destination.fails()).reason, /auth/i);
      await destination.update({ secret: Object.values(login).join(':') });
      await assertRelayed(nats, destination, 1);
    });
  }
}

suite('NATS JetStream', natsTests, { on: [SQLITE], ...LOOPBACK });
