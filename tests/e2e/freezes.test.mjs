import assert from 'node:assert/strict';
import { it } from 'node:test';
import { ok, refused, suite } from '../support/index.mjs';
import { FUNDS, SENDER, claim, inspect, join, newPacket, packetApp, reaches, send } from '../support/packets.mjs';

const frozen = (pending) => refused(pending, 403, 'USER_FROZEN');

suite('a frozen user', (site) => {
  it('cannot spend, send, claim or join until thawed', async () => {
    const app = await packetApp(site, { lottery_seconds: 60 });
    const [packet, lottery] = [await newPacket(app), await newPacket(app, { packet_type: 'lottery' })];
    await app.credit(2, 500);
    const attempts = [
      () => app.move('debit', { user_id: 2, amount: 1 }),
      () => app.move('transfer', { from_user_id: 2, to_user_id: 3, amount: 1 }),
      () => send(app.player(2)),
      () => claim(app.player(2), packet),
      () => join(app.player(2), lottery),
    ];
    await app.freeze(2);
    for (const attempt of attempts) await frozen(attempt());
    assert.equal(await app.balance(2), 500);
    assert.equal((await inspect(app, packet)).remaining_count, 5);
    await app.freeze(2, false);
    for (const attempt of attempts) await ok(attempt());
  });

  it('still gets credits and refunds', async () => {
    const app = await packetApp(site, { expire_seconds: 2 });
    const packet = await newPacket(app);
    await app.freeze(SENDER);
    await app.credit(SENDER, 5);
    await reaches(app, packet, 'refunded');
    assert.equal(await app.balance(SENDER), FUNDS + 5);
  });

  it('still gets the first answer to an earlier claim', async () => {
    const app = await packetApp(site);
    const packet = await newPacket(app);
    const first = await ok(claim(app.player(2), packet, { command_id: 'grab' }));
    await app.freeze(2);
    assert.deepEqual((await ok(claim(app.player(2), packet, { command_id: 'grab' }))).claim, first.claim);
  });

  it('can be frozen by an operator before having an account, in one app only', async () => {
    const [app, other] = await Promise.all([site.newApp(), site.newApp()]);
    await ok(app.admin.put('users/9', { frozen: true, reason: 'fraud' }));
    await ok(app.admin.put('users/9', { reason: 'chargebacks' }));
    assert.deepEqual((await ok(app.backend.get('users/9'))).user, { user_id: 9, frozen: true, reason: 'chargebacks' });
    assert.equal((await ok(other.backend.get('users/9'))).user.frozen, false);
    await app.credit(9, 5);
    await frozen(app.move('debit', { user_id: 9, amount: 1 }));
  });
});
