// Packets for an app that keeps its own coins.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { LOOPBACK, addWebhook, verify } from '../support/destinations.mjs';
import {
  assertFields,
  command,
  countCodes,
  forbidden,
  invalid,
  ok,
  pluck,
  range,
  suite,
  sum,
} from '../support/index.mjs';
import {
  REGION,
  ROOM,
  SENDER,
  claim,
  configure,
  inspect,
  join,
  packetApp,
  reaches,
  send,
} from '../support/packets.mjs';
import { listPayouts } from '../support/payouts.mjs';
import { ALL_TIME, assetStatement, exportedEntries } from '../support/statements.mjs';

async function ownCoinsApp(site, config) {
  const app = await site.newApp();
  await ok(app.admin.put('assets/COIN', { paid_out: true }));
  await configure(app, {
    enabled: true,
    daily_send_limit: 100,
    custom_max_amount: 1000,
    custom_max_count: 100,
    ...config,
  });
  await ok(app.backend.put(`rooms/${ROOM}`, { region_id: REGION }));
  return app;
}

const takePayouts = (t, app) => addWebhook(t, app, { payout_assets: ['COIN'], event_types: ['none'] });

const prepaidRequest = (fields) =>
  command({
    sender_user_id: SENDER,
    room_id: ROOM,
    packet_type: 'normal',
    split: 'equal',
    total_amount: 100,
    packet_count: 5,
    prepaid: true,
    ...fields,
  });

const sendPrepaid = (app, fields) => ok(app.backend.post('red-packets', prepaidRequest(fields)));

/** Waits for `count` signed payouts, and returns each as [user, biz_type, amount], by user. */
async function arrivals({ receiver, hook }, count) {
  const payouts = (await receiver.received(count)).map((request) => verify(request, hook.secret).data);
  return payouts
    .map(({ user_id, biz_type, amount }) => [user_id, biz_type, amount])
    .sort(([left], [right]) => left - right);
}

function prepaidTests(site) {
  it('sends its claims and its refund to the app as payouts', async (t) => {
    const app = await ownCoinsApp(site, { expire_seconds: 3 });
    const webhook = await takePayouts(t, app);
    const packet = await sendPrepaid(app, { command_id: 'order-1' });
    const grab = command();
    const [first, second] = await Promise.all([
      ok(claim(app.player(2), packet, grab)),
      ok(app.backend.post(`red-packets/${packet.packet_id}/claim`, command({ user_id: 3 }))),
    ]);
    assertFields(first.payouts[0], { user_id: 2, asset: 'COIN', amount: 20 });
    assertFields(second.payouts[0], { user_id: 3, asset: 'COIN', amount: 20 });
    assertFields(await reaches(app, packet, 'refunded'), {
      funding: 'prepaid',
      sender_user_id: SENDER,
      refund_amount: 60,
    });
    assert.equal((await ok(claim(app.player(2), packet, grab))).payouts[0].payout_id, first.payouts[0].payout_id);
    assert.deepEqual(await arrivals(webhook, 3), [
      [SENDER, 'red_packet_refund', 60],
      [2, 'red_packet_claim', 20],
      [3, 'red_packet_claim', 20],
    ]);
    const entries = await exportedEntries(app);
    assertFields(entries.at(-1), {
      biz_type: 'red_packet_refund',
      command_id: `red_packet_refund:${packet.packet_id}`,
      counterparty_id: packet.packet_id,
    });
    const funding = entries.filter(({ user_id }) => user_id === '0');
    assert.deepEqual(
      funding.map(({ biz_type, delta, command_id }) => [biz_type, delta, command_id]),
      [
        ['prepaid_funding', '100', 'order-1'],
        ['red_packet_create', '-100', 'order-1'],
      ],
    );
    assertFields(await assetStatement(app, ALL_TIME), { issued: 100, closing: 100, closing_in_packets: 0 });
  });

  it("pays out a lottery's winners, and refunds the rest even to a sender who has left", async (t) => {
    const app = await ownCoinsApp(site, { lottery_seconds: 2 });
    const webhook = await takePayouts(t, app);
    const packet = await sendPrepaid(app, { packet_type: 'lottery' });
    await ok(join(app.player(2), packet));
    await ok(app.backend.post(`users/${SENDER}/close`));
    assert.deepEqual(await arrivals(webhook, 2), [
      [SENDER, 'red_packet_refund', 80],
      [2, 'red_packet_claim', 20],
    ]);
  });

  it('pays out exactly what was charged, when it is sent twice and a crowd grabs it', async () => {
    const app = await ownCoinsApp(site);
    const order = { command_id: 'order-1', split: 'lucky', packet_count: 10 };
    const [packet, again] = await Promise.all([sendPrepaid(app, order), sendPrepaid(app, order)]);
    assert.equal(again.packet_id, packet.packet_id);
    const answers = await Promise.all(range(10, 30).map((user) => claim(app.player(user), packet)));
    assert.deepEqual(countCodes(answers), { OK: 10, RED_PACKET_SOLD_OUT: 20 });
    assert.equal(sum(pluck(await listPayouts(app), 'amount')), 100);
    assertFields(await assetStatement(app, ALL_TIME), { issued: 100, undelivered_amount: 100, undelivered_count: 10 });
  });

  it("comes from a backend's twin route too, and never from a player", async () => {
    const app = await ownCoinsApp(site);
    await invalid(send(app.player(SENDER), { prepaid: true }));
    await invalid(send(app.backendFor(SENDER)));
    const { packet } = await ok(send(app.backendFor(SENDER), { prepaid: true }));
    assertFields(await inspect(app, packet), { funding: 'prepaid' });
    const { packets } = await ok(app.admin.get('activity/red-packets', { funding: 'prepaid' }));
    assert.deepEqual(pluck(packets, 'packet_id'), [packet.packet_id]);
    assert.deepEqual(await listPayouts(app), []);
  });

  it('needs the right "wallet", as it issues coins', async () => {
    const app = await ownCoinsApp(site);
    const { secret } = await app.newKey(['players', 'packets']);
    await forbidden(app.client('/api/v1/server/', secret).post('red-packets', prepaidRequest()));
    await forbidden(send(app.client(`/api/v1/server/users/${SENDER}/`, secret), { prepaid: true }));
  });

  it('is refused where laisee holds the coins', async () => {
    const app = await packetApp(site);
    assert.match(await invalid(app.backend.post('red-packets', prepaidRequest())), /paid.out/);
  });
}

suite('a prepaid packet', prepaidTests, LOOPBACK);
