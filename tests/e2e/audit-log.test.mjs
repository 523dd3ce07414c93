import assert from 'node:assert/strict';
import { it } from 'node:test';
import {
  assertFields,
  command,
  invalid,
  listRoutes,
  ok,
  parseJson,
  pluck,
  refused,
  sleepPast,
  suite,
  toJson,
} from '../support/index.mjs';
import { CONFIG, configure, packetApp } from '../support/packets.mjs';

const records = async (app, query) => (await ok(app.admin.get('audit-log', query))).items;

suite('the audit log', (site) => {
  it('says who changed the config, in which request, from what and to what', async () => {
    const app = await packetApp(site, { daily_send_limit: 5 });
    const key = await app.newKey(['campaigns']);
    const started = Date.now();
    const answer = await app.client('/api/v1/admin/', key.secret).put(CONFIG, { daily_send_limit: 9 });
    await ok(answer);
    const [record] = await records(app);
    assertFields(record, {
      actor: `key:${key.key_id}`,
      operation: 'UpdateRedPacketConfig',
      request_id: answer.body.request_id,
    });
    assert.ok(started <= record.created_at_ms && record.created_at_ms <= Date.now());
    assert.match(record.before, /"daily_send_limit":5\b/);
    assert.match(record.after, /"daily_send_limit":9\b/);
    assert.equal(parseJson(record.request).daily_send_limit, 9);
  });

  it('has each admin change once, newest first, and no read, refusal, replay or backend call', async () => {
    const app = await site.newApp();
    const earlier = (await records(app)).length;
    const adjustment = command({ user_id: 1, asset: 'COIN', delta: 5, reason: 'goodwill' });
    await ok(app.admin.post('wallet/adjust', adjustment));
    await ok(app.admin.post('wallet/adjust', adjustment));
    await refused(
      app.admin.post('wallet/adjust', { ...adjustment, ...command({ delta: -6 }) }),
      409,
      'INSUFFICIENT_BALANCE',
    );
    await invalid(app.admin.put(CONFIG, { delayed_open_seconds: 300 }));
    await app.credit(1, 1);
    await ok(app.admin.put('users/1', { frozen: true }));
    await ok(app.admin.put('assets/GEM'));
    await ok(app.admin.put('rooms/a'));
    await ok(app.admin.put('rooms/a/members/1'));
    await ok(app.admin.put('app', { name: 'Live' }));
    const added = (await records(app)).slice(0, -earlier);
    assert.deepEqual(pluck(added, 'operation'), [
      'UpdateApp',
      'AddMember',
      'PutRoom',
      'PutAsset',
      'UpdateUser',
      'Adjust',
    ]);
    assert.deepEqual([...new Set(pluck(added, 'actor'))], ['admin-key']);
  });

  it('records new keys without their secrets', async () => {
    const app = await site.newApp();
    const log = await records(app);
    assert.deepEqual(pluck(log, 'operation').slice(0, 2), ['CreateApiKey', 'AddTokenKey']);
    for (const secret of [app.apiKey, app.jwtSecret, app.adminKey]) assert.ok(!toJson(log).includes(secret));
  });

  it('is searched by actor, operation, request and time', async () => {
    const app = await site.newApp();
    const key = await app.newKey(['campaigns']);
    await sleepPast(Date.now());
    await ok(app.client('/api/v1/admin/', key.secret).put('rooms/a'));
    await sleepPast(Date.now());
    await configure(app, { enabled: true });
    const [last, wanted] = await records(app);
    const times = { created_start_ms: wanted.created_at_ms, created_end_ms: last.created_at_ms };
    for (const query of [{ actor: wanted.actor }, { operation: 'PutRoom' }, { request_id: wanted.request_id }, times]) {
      assert.deepEqual(await records(app, query), [wanted]);
    }
  });

  it('has no route that edits it', async () => {
    const routes = (await listRoutes(site.server)).filter(({ path }) => path.includes('audit-log'));
    assert.deepEqual([...new Set(pluck(routes, 'method'))], ['GET']);
  });
});
