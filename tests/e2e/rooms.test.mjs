import assert from 'node:assert/strict';
import { it } from 'node:test';
import {
  assertFields,
  command,
  eventually,
  forbidden,
  invalid,
  notFound,
  ok,
  range,
  refused,
  suite,
} from '../support/index.mjs';
import { REGION, ROOM, SENDER, claim, configure, join, newPacket, packetApp, send, view } from '../support/packets.mjs';

suite('rooms', (site) => {
  it('are registered by a PUT, which leaves what it omits', async () => {
    const { backend, admin } = await site.newApp();
    await notFound(backend.get('rooms/a'));
    await ok(backend.put('rooms/a', { region_id: 5 }));
    await ok(admin.put('rooms/a', { members_only: true }));
    const { room } = await ok(backend.get('rooms/a'));
    assert.deepEqual(room, { room_id: 'a', region_id: 5, members_only: true });
    assert.deepEqual((await ok(backend.put('rooms/a', room))).room, room);
    assert.deepEqual((await ok(backend.put('rooms/a', { region_id: 0 }))).room, { ...room, region_id: 0 });
  });

  it('have ids of any text up to 96 bytes, compared exactly', async () => {
    const app = await packetApp(site);
    const ids = ['@TGS#1ABC', '@tgs#1abc', '@TGS#1ABC ', 'a/b?c=%20+', "'; --", '房'.repeat(32)];
    for (const [index, room] of ids.entries())
      await ok(app.backend.put(`rooms/${encodeURIComponent(room)}`, { region_id: index }));
    for (const [index, room] of ids.entries()) {
      assertFields(await newPacket(app, { room }), { room_id: room, region_id: index });
      assert.equal((await ok(app.player(2).get(`rooms/${encodeURIComponent(room)}/red-packets`))).total, 1);
    }
    await invalid(app.backend.put(`rooms/${encodeURIComponent(`${'房'.repeat(32)}x`)}`));
  });

  it('load in bulk, all or none', async () => {
    const { backend } = await site.newApp();
    const rooms = range(1000, 1000).map((n) => ({ room_id: `r${n}`, region_id: n, members_only: false }));
    await invalid(backend.put('rooms', { rooms: [rooms[0], { room_id: '' }] }));
    assert.equal((await ok(backend.get('rooms'))).total, 0);
    assert.equal((await ok(backend.put('rooms', { rooms }))).room_count, 1000);
    assertFields(await ok(backend.get('rooms', { page: 2, page_size: 100 })), {
      total: 1000,
      items: rooms.slice(100, 200),
    });
  });

  it('take members one by one or in bulk, and count only real changes', async () => {
    const { backend } = await site.newApp();
    await notFound(backend.put('rooms/chat/members/1'));
    await ok(backend.put('rooms/chat', { members_only: true }));
    assert.deepEqual(await ok(backend.put('rooms/chat/members/1')), { added: 1, removed: 0 });
    assert.deepEqual(await ok(backend.put('rooms/chat/members', { add: range(1, 5000) })), { added: 4999, removed: 0 });
    await invalid(backend.put('rooms/chat/members', { add: [6000], remove: [0] }));
    assert.deepEqual(await ok(backend.put('rooms/chat/members', { remove: [2, 2, 7000] })), { added: 0, removed: 1 });
    assert.deepEqual(await ok(backend.delete('rooms/chat/members/3')), { added: 0, removed: 1 });
    assertFields(await ok(backend.get('rooms/chat/members', { page_size: 3 })), { total: 4998, items: [1, 4, 5] });
  });

  it('need no registering once there is a default region, or when a backend states the region', async () => {
    const app = await packetApp(site);
    await notFound(send(app.player(SENDER), { room: 'unknown', region_id: 3 }));
    const request = {
      sender_user_id: SENDER,
      room_id: 'unknown',
      packet_type: 'normal',
      total_amount: 100,
      packet_count: 5,
    };
    await notFound(app.backend.post('red-packets', command(request)));
    const stated = await ok(app.backend.post('red-packets', command({ ...request, region_id: 3 })));
    assertFields(await view(app.player(2), stated), { room_id: 'unknown', region_id: 3 });
    await ok(claim(app.player(2), stated));
    assert.equal((await ok(app.player(2).get('rooms/unknown/red-packets'))).total, 1);

    await configure(app, { default_region_id: 4 });
    assert.equal((await newPacket(app, { room: 'unknown' })).region_id, 4);
    assert.equal((await newPacket(app)).region_id, REGION);
  });

  it('that are members-only let only current members send, see, claim and join', async () => {
    const app = await packetApp(site, { lottery_seconds: 60 });
    await ok(app.backend.put(`rooms/${ROOM}`, { members_only: true }));
    await ok(app.backend.put(`rooms/${ROOM}/members/${SENDER}`));
    const [packet, lottery] = [await newPacket(app), await newPacket(app, { packet_type: 'lottery' })];
    const attempts = (player) => [
      send(player),
      claim(player, packet),
      join(player, lottery),
      player.get(`red-packets/${packet.packet_id}`),
      player.get(`red-packets/${lottery.packet_id}/entrants`),
      player.get(`rooms/${ROOM}/red-packets`),
    ];
    await app.credit(2, 500);
    await ok(app.backend.put(`rooms/${ROOM}/members`, { add: [2, 3] }));
    await Promise.all(attempts(app.player(2)).map(ok));
    await ok(app.backend.delete(`rooms/${ROOM}/members/3`));
    for (const outsider of [app.player(3), app.player(4), app.backendFor(4)])
      await Promise.all(attempts(outsider).map(forbidden));
  });

  it('that are members-only tell an outsider nothing about a finished packet', async () => {
    const app = await packetApp(site);
    const packet = await newPacket(app, { packet_count: 1 });
    await ok(claim(app.player(2), packet));
    await refused(claim(app.player(3), packet), 409, 'RED_PACKET_SOLD_OUT');
    await ok(app.backend.put(`rooms/${ROOM}`, { members_only: true }));
    // "Sold out" comes from a cache that is trusted for a second.
    await eventually(() => forbidden(claim(app.player(3), packet)));
  });
});
