// What the clients do. Each story makes a few calls through `ask`, which resolves to a success's data or to nothing.
import { randomInt } from 'node:crypto';
import { command, ok, range } from '../../support/index.mjs';
import { PRIZE, limitCodes, redeem, sharedBatch } from '../../support/codes.mjs';
import { ROOM, claim, configure, join, send } from '../../support/packets.mjs';
import { STAR, define, taskApp } from '../../support/tasks.mjs';
import { HOUSE, entrant, entry, fan, houseEntry, progress, revenue } from './facts.mjs';

const BUDGET = 1_000_000_000;

// Few enough that commands keep meeting on the same accounts.
const REGULARS = 100;
const CODE = 'NEWYEAR88';
const TASK_REWARD = 20;
const SHARES = 4;
// The longest that is allowed, so that the database's files grow quickly.
const REASON = '🧧'.repeat(256);
const SHORT_OF_COINS = ['INSUFFICIENT_BALANCE'];

let lastNumber = REGULARS;
const unique = () => ++lastNumber;
const regular = () => randomInt(1, REGULARS + 1);
const regulars = (count) => range(regular(), count).map((user) => (user % REGULARS) + 1);

// The token outlasts every step of a clock.
const player = (app, user) => app.player(user, { exp: 2 ** 32 });

/** Makes an app in which every story can be told. Packets end soon, so faults hit refunds and draws too. */
export async function setScene(site) {
  const app = await taskApp(site);
  const anySize = { custom_max_amount: 1000, custom_max_count: SHARES, daily_send_limit: 1_000_000 };
  await configure(app, { enabled: true, delayed_open_seconds: 0, expire_seconds: 2, lottery_seconds: 1, ...anySize });
  await ok(app.backend.put(`rooms/${ROOM}`, { region_id: 1 }));
  await limitCodes(app, { attempts_per_account: 1_000_000 });
  const { batch_id: batchId } = await sharedBatch(app, CODE, { max_redemptions: 10_000_000 });
  await define(app, 'watch', { crystal_reward: TASK_REWARD, exp_reward: 0, target_count: 3 });
  await define(app, 'marathon', { event_type: 'watch', target_count: 1000 });
  for (const source of ['house_packets', 'codes']) {
    await ok(app.admin.post('budgets', { asset: 'COIN', source, period: 'total', limit: BUDGET }));
  }
  return { app, batchId };
}

/** `sides` are the accounts that it changes: `[user, sign, the answer's field for their balance]`. */
function move(ask, kind, users, sides) {
  const request = command({ ...users, amount: randomInt(1, 1000), reason: REASON });
  const side = (data, [user, sign, balance]) =>
    entry(kind, user, 'COIN', request.command_id, {
      delta: sign * request.amount,
      balance: data[balance],
      transaction: data.transaction_id,
    });
  return ask({
    kind,
    send: (app) => app.move(kind, request),
    facts: (data) => sides.map((each) => side(data, each)),
    refusals: kind === 'credit' ? [] : SHORT_OF_COINS,
  });
}

async function wallet(ask) {
  const [payer, payee] = regulars(2);
  await move(ask, 'credit', { user_id: payer }, [[payer, 1, 'balance_after']]);
  await move(ask, 'transfer', { from_user_id: payer, to_user_id: payee }, [
    [payer, -1, 'from_balance_after'],
    [payee, 1, 'to_balance_after'],
  ]);
  await move(ask, 'debit', { user_id: payee }, [[payee, -1, 'balance_after']]);
}

async function sendPacket(ask, kind, fields) {
  const sender = regular();
  const request = command({ total_amount: SHARES * randomInt(1, 25), packet_count: SHARES, ...fields });
  const { total_amount: total, command_id: commandId } = request;
  const packetOf = (data) => ({ id: data.packet.packet_id, sender, total, shares: SHARES });
  const data = await ask({
    kind,
    send: (app) => send(player(app, sender), request),
    facts: (data) => [
      entry('red_packet_create', sender, 'COIN', packetOf(data).id, {
        delta: -total,
        balance: data.balance_after,
        commandId,
      }),
    ],
    packetOf,
    refusals: SHORT_OF_COINS,
  });
  return data?.packet;
}

/** Sometimes too few come, which leaves a refund, and sometimes too many. The first taps twice. */
function grab(ask, packet) {
  const users = regulars(randomInt(1, SHARES + 2));
  const tap = (user) => {
    const request = command();
    const told = ({ claim, balance_after }) => ({
      delta: claim.amount,
      balance: balance_after,
      commandId: request.command_id,
    });
    return ask({
      kind: 'claim',
      send: (app) => claim(player(app, user), packet, request),
      facts: (data) => [entry('red_packet_claim', user, 'COIN', packet.packet_id, told(data))],
      refusals: ['RED_PACKET_SOLD_OUT', 'RED_PACKET_ALREADY_CLAIMED', 'RED_PACKET_EXPIRED', 'RED_PACKET_NOT_OPEN'],
      packetId: packet.packet_id,
    });
  };
  return Promise.all([users[0], ...users].map(tap));
}

async function redPacket(ask) {
  const packet = await sendPacket(ask, 'send');
  if (packet) await grab(ask, packet);
}

async function lottery(ask) {
  const packet = await sendPacket(ask, 'lottery', { packet_type: 'lottery', split: 'equal' });
  if (!packet) return;
  const enter = (user) =>
    ask({
      kind: 'join',
      send: (app) => join(player(app, user), packet),
      facts: () => [entrant(packet.packet_id, user)],
      refusals: ['LOTTERY_CLOSED', 'RED_PACKET_EXPIRED', 'RED_PACKET_NOT_OPEN'],
      // A repeat shows the packet as it is by then.
      gist: (data) => data.packet.joined_by_viewer,
      packetId: packet.packet_id,
      user,
    });
  await Promise.all(regulars(randomInt(1, SHARES + 3)).map(enter));
}

async function housePacket(ask) {
  const total = randomInt(4) === 0 ? BUDGET + 1 : 100;
  const request = command({ room_ids: [ROOM], total_amount: total, packet_count: SHARES });
  const packetOf = ({ rain }) => ({ id: rain.packet_ids[0], sender: HOUSE, total, shares: SHARES });
  const data = await ask({
    kind: 'rain',
    send: (app) => app.backend.post('house-packets', request),
    facts: (data) => [
      houseEntry('house_funding', packetOf(data).id, total),
      entry('red_packet_create', HOUSE, 'COIN', packetOf(data).id, { delta: -total }),
    ],
    packetOf,
    refusals: total > BUDGET ? ['BUDGET_EXHAUSTED'] : [],
  });
  if (data) await grab(ask, { packet_id: packetOf(data).id });
}

/** A player taps twice. Both taps state the same fact, so it is an error for both to succeed. */
function giftCode(ask, { batchId }) {
  const user = unique();
  const tap = (request) =>
    ask({
      kind: 'redeem',
      send: (app) => redeem(player(app, user), CODE, request),
      facts: () => [entry('gift_code_redeem', user, 'COIN', batchId, { delta: PRIZE, commandId: request.command_id })],
      refusals: ['CODE_LIMIT_REACHED'],
    });
  return Promise.all([command(), command()].map(tap));
}

async function fanDay(ask) {
  const user = unique();
  const who = { user_id: user, star_id: STAR };
  const claimCrystals = (kind, path, fields, type, cause, delta) =>
    ask({
      kind,
      send: (app) => player(app, user).post(`/api/tasks/${path}`, { star_id: STAR, ...fields }),
      facts: () => [entry(type, user, 'CRYSTAL', cause, { delta })],
      paysOnce: true,
    });
  await ask({ kind: 'sign-up', send: (app) => app.backend.post('tasks/init', who), facts: () => [fan(user)] });

  const report = command({ ...who, event_type: 'watch', count: 3 });
  await ask({
    kind: 'report',
    send: (app) => app.backend.post('tasks/events', report),
    facts: () => ['watch', 'marathon'].map((task) => progress(user, task, report.count)),
  });
  await claimCrystals('task', 'daily/claim', { task_key: 'watch' }, 'task_reward', 'watch', TASK_REWARD);

  const amount = randomInt(1, 1000);
  const exhibition = { exhibition_id: unique(), occupier_uid: user, occupier_star_id: STAR, crystal_amount: amount };
  const { revenue_record_id: id } = await ask({
    kind: 'exhibition',
    send: (app) => app.backend.post('tasks/exhibitions', exhibition),
    facts: (data) => [revenue(exhibition.exhibition_id, { id: data.revenue_record_id, amount })],
  });
  await claimCrystals('revenue', 'exhibition-revenue/claim', { revenue_id: id }, 'exhibition_revenue', id, amount);
}

export const STORIES = [wallet, redPacket, lottery, wallet, housePacket, giftCode, fanDay, wallet];

/** A run proves little unless it has a success of each. */
export const KINDS =
  'credit transfer debit send claim lottery join rain redeem sign-up report task exhibition revenue'.split(' ');
