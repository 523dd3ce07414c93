// Walks every route that the server describes, so a route added later is covered with no change here.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { it } from 'node:test';
import {
  SERVER_RIGHTS,
  forbidden,
  listRoutes,
  newSecret,
  notFound,
  ok,
  pluck,
  suite,
  unauthenticated,
} from '../support/index.mjs';
import { ROLE_RIGHTS, signedIn } from '../support/operators.mjs';

const ALL_RIGHTS = [...SERVER_RIGHTS, 'metrics', 'view', 'campaigns', 'finance', 'own'];

// The only routes that need no credentials. Opening another takes a deliberate change to this list.
const OPEN_ROUTES = ['POST /api/v1/admin/setup', 'POST /api/v1/admin/session'];

// What concerns every app is beyond a key that is limited to one.
const INSTALLATION_ROUTES = ['POST /api/v1/admin/apps'];

const SIGN_OUT = 'DELETE /api/v1/admin/session';

const call = (client, { method, path }) =>
  client.request(method, path, ['POST', 'PUT'].includes(method) ? {} : undefined);

function callerFor(path) {
  if (path.startsWith('/api/v1/server/')) return 'backend';
  return path.startsWith('/api/v1/admin/') ? 'operator' : 'player';
}

function routesInProtoFiles() {
  const folder = new URL('../../proto/laisee/v1/', import.meta.url);
  const text = readdirSync(folder)
    .map((file) => readFileSync(new URL(file, folder), 'utf8'))
    .join('');
  return text.match(/(?<=")(GET|POST|PUT|DELETE) \/api\/[^"]+/g);
}

async function assertAdmitted(pending) {
  const { call: route, status, text } = await pending;
  assert.ok(status < 500 && status !== 401 && status !== 403, `${route} answered ${status} ${text}`);
}

suite('every route', (site) => {
  const routesFor = async (...callers) =>
    (await listRoutes(site.server)).filter(({ caller }) => callers.includes(caller));
  const guardedRoutes = () => routesFor('player', 'backend', 'operator');
  const keyedRoutes = () => routesFor('backend', 'operator');
  const keyOf = async (app, rights) => app.client('/', (await app.newKey(rights)).secret);

  it('of the contract is described, with the caller that its path implies', async () => {
    const routes = (await listRoutes(site.server)).filter(({ path }) => path.startsWith('/api/'));
    const names = pluck(routes, 'name');
    assert.deepEqual(
      routesInProtoFiles().filter((name) => !names.includes(name)),
      [],
    );
    for (const { name, path, caller, right } of routes) {
      assert.equal(caller, OPEN_ROUTES.includes(name) ? 'anyone' : callerFor(path), name);
      assert.equal(ALL_RIGHTS.includes(right), caller === 'backend' || caller === 'operator', name);
    }
  });

  it('for players has a twin for backends', async () => {
    const rights = new Map((await routesFor('backend')).map(({ name, right }) => [name, right]));
    for (const { name } of await routesFor('player')) {
      assert.equal(rights.get(name.replace(/\/api\/(v1\/)?/, '/api/v1/server/users/{user_id}/')), 'players', name);
    }
  });

  it('is shut without good credentials', async () => {
    const app = await site.newApp();
    const revoked = await app.newKey(ALL_RIGHTS);
    await ok(app.admin.delete(`api-keys/${revoked.key_id}`));
    const tokens = [undefined, newSecret(), revoked.secret, site.adminKey.slice(0, -1), app.token(1, { exp: 1 })];
    for (const route of await guardedRoutes()) {
      await Promise.all(tokens.map((token) => unauthenticated(call(app.client('/', token), route))));
    }
  });

  it("for players admits the app's players, and no key or other app's player", async () => {
    const [app, other] = await Promise.all([site.newApp(), site.newApp()]);
    const strangers = [
      await keyOf(app, ALL_RIGHTS),
      app.admin,
      app.client('/', other.token(1)),
      app.player(1).with({ 'x-app-code': 'unknown' }),
    ];
    for (const route of await routesFor('player')) {
      await Promise.all(strangers.map((client) => unauthenticated(call(client, route))));
      await assertAdmitted(call(app.player(1), route));
    }
  });

  it("for keys is shut to players, to other apps' keys, and to keys with every right but its own", async () => {
    const [app, other] = await Promise.all([site.newApp(), site.newApp()]);
    const foreignKey = await keyOf(other, ALL_RIGHTS);
    const lacking = {};
    for (const right of ALL_RIGHTS)
      lacking[right] = await keyOf(
        app,
        ALL_RIGHTS.filter((each) => each !== right),
      );
    const auditLog = await ok(app.admin.get('audit-log'));
    for (const route of await keyedRoutes()) {
      await unauthenticated(call(app.player(1), route));
      await forbidden(call(foreignKey.with({ 'x-app-code': app.code }), route));
      await forbidden(call(foreignKey.with({ 'x-app-code': 'unknown' }), route));
      await notFound(call(app.admin.with({ 'x-app-code': 'unknown' }), route));
      assert.match(await forbidden(call(lacking[route.right], route)), new RegExp(route.right), route.name);
    }
    assert.deepEqual(await ok(app.admin.get('audit-log')), auditLog);
  });

  it('for keys admits the admin key, and a key with its right alone', async () => {
    const app = await site.newApp();
    const having = {};
    for (const right of ALL_RIGHTS) having[right] = await keyOf(app, [right]);
    for (const route of await keyedRoutes()) {
      await assertAdmitted(call(app.admin, route));
      const answer = await call(having[route.right], route);
      if (INSTALLATION_ROUTES.includes(route.name)) await forbidden(answer);
      else await assertAdmitted(answer);
    }
  });

  for (const [role, rights] of Object.entries(ROLE_RIGHTS)) {
    it(`admits a signed-in ${role} only if it is an admin route, of their app and within their rights`, async () => {
      const [app, other] = await Promise.all([site.newApp(), site.newApp()]);
      const browser = await signedIn(app, role);
      const asBearer = app.client('/', browser.headers.cookie.split('=')[1]);
      for (const route of await routesFor('player', 'backend')) {
        await unauthenticated(call(browser.with({ 'x-app-code': app.code }), route));
        await unauthenticated(call(asBearer, route));
      }
      const routes = await routesFor('operator');
      const signOutLast = (left, right) => (left.name === SIGN_OUT) - (right.name === SIGN_OUT);
      for (const route of routes.sort(signOutLast)) {
        await forbidden(call(browser.with({ 'x-app-code': other.code }), route));
        const allowed = rights.includes(route.right) && !INSTALLATION_ROUTES.includes(route.name);
        await (allowed ? assertAdmitted : forbidden)(call(browser, route));
      }
      for (const route of routes) await unauthenticated(call(browser, route));
    });
  }
});
