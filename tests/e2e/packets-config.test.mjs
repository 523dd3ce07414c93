import assert from 'node:assert/strict';
import { it } from 'node:test';
import { MAX_AMOUNT, assertFields, invalid, ok, refused, suite } from '../support/index.mjs';
import { CONFIG, FUNDS, SENDER, claim, configure, newPacket, packetApp, send, view } from '../support/packets.mjs';

const readConfig = async (app) => (await ok(app.admin.get(CONFIG))).config;

suite("red packets' config", (site) => {
  it('forbids sending at first, and each refusal names the setting to change', async () => {
    const app = await site.newApp();
    assertFields(await readConfig(app), {
      enabled: false,
      count_tiers: [],
      amount_tiers: [],
      delayed_open_seconds: 0,
      expire_seconds: 300,
      daily_send_limit: 0,
      forbid_self_claim: false,
      show_all_amounts: false,
      lottery_seconds: 0,
    });
    await app.credit(SENDER, FUNDS);
    const player = app.player(SENDER);
    assert.match(await refused(send(player), 409, 'RED_PACKET_DISABLED'), /enabled/);
    await configure(app, { enabled: true, count_tiers: [5], amount_tiers: [100], default_region_id: 1 });
    assert.match(await refused(send(player), 429, 'DAILY_SEND_LIMIT_REACHED'), /daily_send_limit/);
    await configure(app, { daily_send_limit: 1 });
    await ok(send(player));
  });

  it('shows players the tiers, sorted and without repeats, even while disabled', async () => {
    const app = await site.newApp();
    await configure(app, { count_tiers: [20, 5, 10, 5], amount_tiers: [1000, '100', 100] });
    const started = Date.now();
    const { config, server_time_ms } = await ok(app.player(7).get('red-packets/config'));
    assertFields(config, { enabled: false, count_tiers: [5, 10, 20], amount_tiers: [100, 1000] });
    assert.ok(started <= server_time_ms && server_time_ms <= Date.now());
  });

  it('leaves what a PUT omits, and clears what it sets to zero, false or empty', async () => {
    const app = await site.newApp();
    const settings = { enabled: true, count_tiers: [5], amount_tiers: [100], daily_send_limit: 3, lottery_seconds: 9 };
    await configure(app, settings);
    assertFields(await configure(app, { expire_seconds: 60 }), { ...settings, expire_seconds: 60 });
    const cleared = { enabled: false, count_tiers: [], daily_send_limit: 0 };
    await configure(app, cleared);
    assertFields(await readConfig(app), { ...settings, ...cleared, expire_seconds: 60 });
  });

  it('takes back whatever its GET returned', async () => {
    const app = await packetApp(site, { count_tiers: [5], amount_tiers: [MAX_AMOUNT] });
    const data = await ok(app.admin.get(CONFIG));
    for (const body of [data.config, data]) {
      assert.deepEqual({ ...(await configure(app, body)), updated_at_ms: 0 }, { ...data.config, updated_at_ms: 0 });
    }
  });

  it('refuses values that make no sense, and stays as it was', async () => {
    const app = await packetApp(site, { delayed_open_seconds: 30 });
    const before = await readConfig(app);
    const changes = [
      { count_tiers: [0] },
      { count_tiers: [100_001] },
      { amount_tiers: [100, -1] },
      { amount_tiers: [2n ** 53n] },
      { delayed_open_seconds: -1 },
      { delayed_open_seconds: 300 },
      { expire_seconds: 0 },
      { expire_seconds: 30 },
      { expire_seconds: 604_801 },
      { lottery_seconds: 604_801 },
      { daily_send_limit: -1 },
      { custom_max_count: 100_001 },
      { enabled: 'yes' },
      { enabeld: true },
    ];
    for (const change of changes) await invalid(app.admin.put(CONFIG, { show_all_amounts: true, ...change }));
    assert.deepEqual(await readConfig(app), before);
  });

  it('does not change the terms of a packet already sent', async () => {
    const app = await packetApp(site);
    const packet = await newPacket(app, { packet_type: 'delayed' });
    await configure(app, { enabled: false, delayed_open_seconds: 50, expire_seconds: 60, forbid_self_claim: true });
    assertFields(await view(app.player(2), packet), {
      open_at_ms: packet.open_at_ms,
      expires_at_ms: packet.expires_at_ms,
    });
    await ok(claim(app.player(2), packet));
    await ok(claim(app.player(SENDER), packet));
  });
});
