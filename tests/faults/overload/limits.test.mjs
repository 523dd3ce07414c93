// Inputs at and just past each limit in /openapi.json, and the largest inputs all at once.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { countCodes, databases, forEachDatabase, listRoutes, ok, range } from '../../support/index.mjs';
import { importedBatch, upload } from '../../support/codes.mjs';
import { ROOM, SENDER, packetApp, send } from '../../support/packets.mjs';
import { withstands } from './bounded.mjs';

const MEBIBYTE = 1 << 20;
const PLAYER = 777;
const LARGEST = { int32: 2n ** 31n - 1n, int64: 2n ** 63n - 1n };

/** Makes values from the document's schemas. */
class Samples {
  constructor(document) {
    this.schemas = document.components.schemas;
  }

  #resolve(schema) {
    return schema.$ref ? this.schemas[schema.$ref.split('/').pop()] : schema;
  }

  /** A small value that the schema allows. */
  valid(given, name) {
    const schema = this.#resolve(given);
    if (schema.type === 'object') {
      return Object.fromEntries(
        (schema.required ?? []).map((field) => [field, this.valid(schema.properties[field], field)]),
      );
    }
    if (schema.type === 'array') return [this.valid(schema.items, name)];
    if (schema.type === 'integer') return Math.max(1, Number(schema.minimum ?? 1));
    if (schema.type === 'boolean') return false;
    return schema.enum?.[0] ?? { command_id: randomUUID(), asset: 'COIN', room_id: ROOM, room_ids: ROOM }[name] ?? 'x';
  }

  /** Yields `{name, at, past}` for each limit in the schema, however deep: a value on it, and one just beyond. */
  *edges(given, name) {
    const schema = this.#resolve(given);
    const inside = function* (edges, wrap) {
      for (const edge of edges) yield { name: edge.name, at: wrap(edge.at), past: wrap(edge.past) };
    };
    if (schema.type === 'object') {
      for (const [field, inner] of Object.entries(schema.properties)) {
        yield* inside(this.edges(inner, field), (value) => ({ ...this.valid(schema), [field]: value }));
      }
    } else if (schema.type === 'array') {
      const items = (count) => range(0, count).map(() => this.valid(schema.items, name));
      yield { name, at: items(schema.maxItems), past: items(schema.maxItems + 1) };
      yield* inside(this.edges(schema.items, name), (value) => [value]);
    } else if (schema.minimum !== undefined) {
      const [least, most] = [BigInt(schema.minimum), BigInt(schema.maximum ?? LARGEST[schema.format])];
      yield { name, at: least, past: least - 1n };
      yield { name, at: most, past: most + 1n };
    } else if (schema.maxLength) {
      yield { name, at: 'x'.repeat(schema.maxLength), past: 'x'.repeat(schema.maxLength + 1) };
    }
  }
}

/** One schema for all that a route takes, and a function that sends a value of it. */
function describeRoute({ name: route, method, operation }) {
  const body = operation.requestBody?.content['application/json']?.schema;
  const parameters = operation.parameters.filter((parameter) => parameter.in !== 'header');
  const schema = {
    type: 'object',
    properties: { ...body?.properties, ...Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])) },
    required: [...(body?.required ?? []), ...parameters.filter(({ required }) => required).map(({ name }) => name)],
  };
  const call = (client, value) => {
    const rest = { ...value };
    const path = route.split(' ')[1].replace(/{(\w+)}/g, (_, field) => (delete rest[field], value[field]));
    return body ? client.request(method, path, rest) : client.request(method, `${path}?${new URLSearchParams(rest)}`);
  };
  return { schema, call };
}

function limitTests(database) {
  withstands('refuses by name what is past a limit, and not what is on it', database, async (t, site) => {
    const app = await packetApp(site);
    const samples = new Samples((await site.server.anonymous.get('/openapi.json')).body);
    const routes = await listRoutes(site.server);
    const wrong = [];
    let count = 0;
    const walk = async () => {
      for (let route; (route = routes.pop());) {
        const { schema, call } = describeRoute(route);
        const client = route.caller === 'player' ? app.player(PLAYER) : app.admin;
        const note = (where, name, { status, text }) =>
          wrong.push(`${route.name}, ${where} the limit of ${name}: ${status} ${text.slice(0, 200)}`);
        for (const { name, at, past } of samples.edges(schema)) {
          ++count;
          const beyond = await call(client, past);
          if (beyond.status !== 400 || !beyond.body.message.includes(name)) note('past', name, beyond);
          // A destination that was accepted would be called.
          if (route.path.includes('/destinations')) continue;
          const on = await call(client, at);
          const forItsSize = new RegExp(`^${name} (may have at most|must be a whole number)`).test(on.body?.message);
          if (on.status >= 500 || forItsSize) note('on', name, on);
        }
      }
    };
    await Promise.all(range(0, 8).map(walk));
    t.diagnostic(`${count} limits`);
    assert.ok(count > 1000);
    assert.ok(wrong.length === 0, `${wrong.length} wrong answers:\n${wrong.slice(0, 40).join('\n')}`);
  });
}

function sizeTests(database) {
  const assertOnly = (t, answers, ...allowed) => {
    const codes = countCodes(answers);
    t.diagnostic(JSON.stringify(codes));
    assert.deepEqual(
      Object.keys(codes).filter((code) => code !== 'UNAVAILABLE'),
      allowed,
    );
  };

  withstands('takes 120 of the largest bodies at once, each of half a million values', database, async (t, site) => {
    const app = await site.newApp();
    const body = Buffer.from(`{"reason":[${'0,'.repeat(MEBIBYTE / 2 - 20)}0]}`.padEnd(MEBIBYTE));
    const answers = await Promise.all(range(0, 120).map(() => app.backend.post('wallet/credit', body)));
    assertOnly(t, answers, 'INVALID_ARGUMENT');
  });

  withstands('takes 100 of the largest packets at once', database, async (t, site) => {
    const app = await packetApp(site);
    await app.credit(SENDER, 1e9);
    const largest = { total_amount: 1e6, packet_count: 100_000 };
    assertOnly(t, await Promise.all(range(0, 100).map(() => send(app.player(SENDER), largest))), 'OK');
  });

  withstands('takes four of the largest files at once, and no larger one', database, async (t, site) => {
    const app = await site.newApp();
    const batches = await Promise.all(range(0, 4).map(() => importedBatch(app)));
    // Its last line is too short for a code, so all of it is read and none of it is kept.
    const lines = range(0, (32 * MEBIBYTE) / 64 - 1).map((number) => `${String(number).padStart(63, 'X')}\n`);
    const file = Buffer.from(`${lines.join('')}${'A'.padEnd(63)}\n`);
    assert.equal((await upload(app, batches[0], Buffer.concat([file, Buffer.from('\n')]))).status, 413);
    assertOnly(t, await Promise.all(batches.map((batch) => upload(app, batch, file))), 'INVALID_ARGUMENT');
    await ok(upload(app, batches[0], 'PARTNERALPHA'));
  });
}

forEachDatabase('a node at its limits', limitTests, { concurrency: 1 });
forEachDatabase('a node given the largest inputs', sizeTests, { on: databases.slice(0, 1), concurrency: 1 });
