// Against a local stand-in, not the live service.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { PRIVATE_ROOM, addPrivateRoom, assertBanner } from '../support/banners.mjs';
import { KEEP_TRYING, LOOPBACK, SQLITE, alertOf } from '../support/destinations.mjs';
import { ok, pluck, range, suite } from '../support/index.mjs';
import { REGION, ROOM, SENDER, claim, newPacket, packetApp, reaches, send } from '../support/packets.mjs';
import { TencentIm } from '../support/tencent.mjs';

function imTests(site) {
  async function connected(t, fields, config) {
    const [app, im] = await Promise.all([packetApp(site, config), TencentIm.open(t)]);
    return { app, im, destination: await im.connect(app, { ...KEEP_TRYING, ...fields }) };
  }
  const packetIds = (im) => pluck(pluck(im.shown, 'data'), 'packet_id');

  it("shows a packet's banner once in its region's group, and nothing else", async (t) => {
    const { app, im, destination } = await connected(t);
    const packet = await newPacket(app, { command_id: 'once', greeting: '恭喜 "发财" 🧧' });
    await newPacket(app, { command_id: 'once', greeting: packet.greeting });
    await ok(claim(app.player(2), packet));
    await destination.caughtUp(3);
    const [{ group, data }] = await im.showed(1);
    assert.equal(group, 'region_86');
    assertBanner(data, packet);
    const [event] = await app.events('red_packet.created');
    assert.deepEqual([data.event_id, data.greeting], [event.event_id, packet.greeting]);
    assert.equal(im.receiver.requests.length, 1);
  });

  it('shows no second banner when an answer is lost and the event is sent again', async (t) => {
    const { app, im, destination } = await connected(t);
    im.answersToLose = 1;
    await newPacket(app);
    await im.receiver.received(2);
    await destination.caughtUp(2);
    assert.equal(im.shown.length, 1);
  });

  it("uses the room's region, whatever the sender says, and the table before the pattern", async (t) => {
    const { app, im } = await connected(t, { region_groups: [{ region_id: REGION, group_id: '@TGS#china' }] });
    im.groups.push('@TGS#china', 'region_1');
    await ok(send(app.player(SENDER, { region_id: 1 }), { region_id: 1, room_region_id: 1 }));
    assert.equal((await im.showed(1))[0].group, '@TGS#china');
  });

  const unknownRegions = {
    'that the table lacks': [
      { group_pattern: '', region_groups: [{ region_id: REGION, group_id: 'region_86' }] },
      /999/,
    ],
    'whose group does not exist': [{}, /10010/],
  };
  for (const [name, [fields, reason]] of Object.entries(unknownRegions)) {
    it(`records a failure for a region ${name}, and packets and other banners go on`, async (t) => {
      const { app, im, destination } = await connected(t, fields);
      await ok(app.backend.put('rooms/far', { region_id: 999 }));
      const packet = await newPacket(app, { room: 'far', packet_count: 1 });
      const failure = await destination.fails({ status: 'failed', attempts: 1 });
      assert.match(failure.reason, reason);
      assert.equal(failure.event.packet_id, packet.packet_id);
      assert.equal((await ok(claim(app.player(2), packet))).balance_after, 100);
      const next = await newPacket(app);
      assertBanner((await im.showed(1))[0].data, next);
    });
  }

  it('tells the region of no small packet, and of none in a members-only room', async (t) => {
    const { app, im, destination } = await connected(t, {}, { banner_min_amount: 100 });
    await addPrivateRoom(app);
    await newPacket(app, { total_amount: 99 });
    await newPacket(app, { room: PRIVATE_ROOM });
    const { packet_id } = await newPacket(app, { room: ROOM });
    await destination.caughtUp(4);
    assert.deepEqual(packetIds(im), [packet_id]);
  });

  it('drops the banner of a packet that is sold out or has expired', async (t) => {
    const { app, im, destination } = await connected(
      t,
      { paused: true },
      { delayed_open_seconds: 0, expire_seconds: 1 },
    );
    await reaches(app, await newPacket(app), 'refunded');
    await ok(app.admin.put('activity/red-packets/config', { expire_seconds: 300 }));
    await ok(claim(app.player(2), await newPacket(app, { packet_count: 1 })));
    const { packet_id } = await newPacket(app);
    await destination.update({ paused: false });
    await destination.caughtUp(7);
    assert.deepEqual(packetIds(im), [packet_id]);
  });

  it("stays under a group's rate in a burst", async (t) => {
    const { app, im } = await connected(t);
    await Promise.all(range(1, 90).map(() => newPacket(app, { total_amount: 10 })));
    await im.showed(90);
    assert.equal(im.droppedCount, 0);
  });

  it('tries again what a busy group dropped while saying OK', async (t) => {
    const { app, im, destination } = await connected(t);
    im.messagesPerSecond = 0;
    await newPacket(app);
    assert.match((await destination.fails({ status: 'retrying' })).reason, /MsgFreqCtrl/);
    im.messagesPerSecond = 40;
    await im.showed(1);
  });

  for (const code of [10002, 60007, 70001]) {
    it(`tries again after error ${code} inside HTTP 200`, async (t) => {
      const { app, im } = await connected(t);
      im.errors.push(code);
      await newPacket(app);
      await im.showed(1);
      assert.equal(im.receiver.requests.length, 2);
    });
  }

  for (const nonsense of ['<html>gateway</html>', '{}', '']) {
    it(`does not take '${nonsense}' for success`, async (t) => {
      const { app, im, destination } = await connected(t);
      const { answer } = im.receiver;
      im.receiver.answer = (response) => response.end(nonsense);
      await newPacket(app);
      await destination.fails({ status: 'retrying' });
      im.receiver.answer = answer;
      await im.showed(1);
    });
  }

  it('pauses over a wrong key, shows no credential, and goes on once it is put right', async (t) => {
    const { app, im, destination } = await connected(t, { secret: 'a-wrong-key' });
    const packet = await newPacket(app);
    const paused = await destination.shows({ paused: true });
    assert.match(paused.paused_reason, /70009/);
    const told = JSON.stringify([paused, await alertOf(app, 'destination_paused'), site.server.logs]);
    assert.doesNotMatch(told, /usersig=|a-wrong-key/);
    await destination.update({ secret: im.key, paused: false });
    assertBanner((await im.showed(1))[0].data, packet);
  });

  it("sends a test to a region's group", async (t) => {
    const { im, destination } = await connected(t);
    const { event_id } = await destination.act('test', { region_id: REGION });
    const [{ group, data }] = await im.showed(1);
    assert.deepEqual([group, data.broadcast_type, data.event_id], ['region_86', 'test', event_id]);
  });
}

suite('Tencent Cloud IM', imTests, { on: [SQLITE], flags: { ...LOOPBACK.flags, 'log-level': 'debug' } });
