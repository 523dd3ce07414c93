import assert from 'node:assert/strict';
import { it } from 'node:test';
import {
  MAX_AMOUNT,
  assertFields,
  countCodes,
  eventually,
  install,
  ok,
  pluck,
  range,
  refused,
  sleep,
  sleepPast,
  suite,
  sum,
} from '../support/index.mjs';
import { FUNDS, SENDER, claim, configure, inspect, newPacket, packetApp, reaches, send } from '../support/packets.mjs';

const sweep = (app) => ok(app.backend.post('red-packets/expire'));

const refundsTo = async (app, user) =>
  (await app.entries(user)).filter((entry) => entry.biz_type === 'red_packet_refund');

suite('an expired packet', (site) => {
  it('refunds what is left by itself, even while sending is disabled', async () => {
    const app = await packetApp(site, { expire_seconds: 3 });
    const packet = await newPacket(app);
    const left = 100 - (await ok(claim(app.player(2), packet))).claim.amount;
    await configure(app, { enabled: false });
    const detail = await reaches(app, packet, 'refunded');
    assertFields(detail, { refund_amount: left, remaining_amount: left, remaining_count: 4, refund_waiting: false });
    assert.ok(detail.refund.created_at_ms >= packet.expires_at_ms);
    const [entry] = await refundsTo(app, SENDER);
    assertFields(entry, { delta: left, balance_after: 900 + left, counterparty_id: packet.packet_id });
    assertFields(detail.refund, { amount: left, transaction_id: entry.transaction_id });
    assertFields(entry, { command_id: `red_packet_refund:${packet.packet_id}` });
    const { items } = await ok(
      app.admin.get('wallet/entries', { command_id: `red_packet_refund:${packet.packet_id}` }),
    );
    assert.deepEqual(
      items.map(({ transaction_id }) => transaction_id),
      [entry.transaction_id],
    );
  });

  it('mints nothing for a sender who claims their own', async () => {
    const app = await packetApp(site, { expire_seconds: 3 });
    const { packet, balance_after } = await ok(send(app.player(SENDER), { split: 'equal', packet_count: 2 }));
    assert.equal(balance_after, 900);
    assert.equal((await ok(claim(app.player(SENDER), packet))).balance_after, 950);
    await reaches(app, packet, 'refunded');
    assert.equal(await app.balance(SENDER), 1000);
  });

  it('stays finished, with no refund, if every share was claimed', async () => {
    const app = await packetApp(site, { expire_seconds: 3 });
    const packet = await newPacket(app, { packet_count: 1 });
    await ok(claim(app.player(2), packet));
    assert.equal((await sweep(app)).refunded_count, 0);
    await sleepPast(packet.expires_at_ms);
    assert.equal((await sweep(app)).refunded_count, 0);
    assertFields(await inspect(app, packet), { status: 'finished', refund_amount: 0 });
    assert.deepEqual(await refundsTo(app, SENDER), []);
  });

  it('is not swept early', async () => {
    const app = await packetApp(site);
    const packet = await newPacket(app);
    assert.equal((await sweep(app)).refunded_count, 0);
    assert.equal((await inspect(app, packet)).status, 'active');
  });

  it('shows a refund that does not fit as waiting, pays it when it fits, and holds up no other', async () => {
    const app = await packetApp(site, { expire_seconds: 2 });
    await app.credit(2, 100);
    const packet = await newPacket(app);
    await app.credit(SENDER, MAX_AMOUNT - 900 - 99);
    await reaches(app, (await ok(send(app.player(2)))).packet, 'refunded');
    await eventually(async () => assertFields(await inspect(app, packet), { status: 'expired', refund_waiting: true }));
    await refused(claim(app.player(3), packet), 409, 'RED_PACKET_EXPIRED');
    assert.equal((await ok(app.admin.get('activity/red-packets', { status: 'expired' }))).total, 1);
    assert.deepEqual(await refundsTo(app, SENDER), []);

    await ok(app.move('debit', { user_id: SENDER, amount: 1 }));
    assertFields(await reaches(app, packet, 'refunded'), { refund_amount: 100, refund_waiting: false });
    assert.equal(await app.balance(SENDER), MAX_AMOUNT);
  });

  it('splits its coins between the claims that beat the expiry and the refund', async () => {
    const app = await packetApp(site, { expire_seconds: 2 });
    const packet = await newPacket(app, { total_amount: 1000, packet_count: 1000 });
    await sleepPast(packet.expires_at_ms - 100);
    const claimAfter = (delayMs) => sleep(delayMs).then(() => claim(app.player(100 + delayMs), packet));
    const answers = await Promise.all(range(0, 200).map(claimAfter));
    const { OK: paid = 0, RED_PACKET_EXPIRED: late } = countCodes(answers);
    assert.equal(paid + late, 200);
    assert.ok(
      answers.every(({ status, body }) => status !== 200 || body.data.claim.created_at_ms < packet.expires_at_ms),
    );
    assertFields(await reaches(app, packet, 'refunded'), { claimed_count: paid, refund_amount: 1000 - paid });
  });

  it('is refunded once, whatever sweeps and restarts follow', async (t) => {
    const own = await install(t, site.target);
    const app = await packetApp(own, { expire_seconds: 1 });
    const packet = await newPacket(app);
    await sleepPast(packet.expires_at_ms);
    const sweeps = await Promise.all(range(0, 8).map(() => sweep(app)));
    assert.ok(sum(pluck(sweeps, 'refunded_count')) <= 1);
    assert.equal((await inspect(app, packet)).status, 'refunded');
    await own.server.restart();
    assert.equal((await sweep(app)).refunded_count, 0);
    assert.deepEqual(pluck(await refundsTo(app, SENDER), 'delta'), [100]);
    await app.expectEvents('red_packet.refunded', 1);
  });

  it('is refunded after downtime, however many are due', async (t) => {
    const own = await install(t, site.target);
    const app = await packetApp(own, { expire_seconds: 3 });
    const packets = await Promise.all(range(0, 250).map(() => newPacket(app, { total_amount: 4, packet_count: 2 })));
    await own.server.kill();
    await sleepPast(Math.max(...pluck(packets, 'expires_at_ms')));
    await own.server.start();
    await app.expectEvents('red_packet.refunded', 250);
    assert.equal(await app.balance(SENDER), FUNDS);
  });
});
