// The operator's side of a destination, and webhooks as their receiver checks them.
import assert from 'node:assert/strict';
import { Webhook } from 'standardwebhooks';
import { ok } from './client.mjs';
import { Receiver } from './receiver.mjs';
import { assertFields } from './values.mjs';
import { eventually } from './waiting.mjs';

/** For topics that do not depend on the database. */
export const SQLITE = { kind: 'sqlite', url: 'sqlite' };

/** Settings that let a node reach the tests' receivers, which are all on loopback. */
export const LOOPBACK = { flags: { 'allow-private-destinations': true } };

/** Quick tries, enough to outlast any outage in a test. */
export const KEEP_TRYING = { retry_seconds: Array(30).fill(1) };

export class Destination {
  /** The result also has the fields of the answer that made it. */
  static async add(app, fields) {
    assert.equal(new URL(fields.url).hostname, '127.0.0.1');
    const { destination } = await ok(app.admin.post('destinations', fields));
    return Object.assign(new Destination(), destination, { app, path: `destinations/${destination.destination_id}` });
  }

  async update(changes) {
    return (await ok(this.app.admin.put(this.path, changes))).destination;
  }

  /** Calls test, replay or rotate-secret. */
  act(action, fields) {
    return ok(this.app.admin.post(`${this.path}/${action}`, fields));
  }

  /** Waits until it shows these fields, and returns all that it shows. */
  shows(fields) {
    return eventually(async () => {
      const { destination } = await ok(this.app.admin.get(this.path));
      assertFields(destination, fields);
      return destination;
    });
  }

  /** Waits until it has been offered `count` events or more, and has none left to try. */
  async caughtUp(count) {
    await eventually(async () => assert.ok((await this.app.events()).length >= count));
    return this.shows({ lag: 0, failure_count: 0 });
  }

  /** Waits until its newest failure has these fields, and returns it. */
  fails(fields = {}) {
    return eventually(async () => {
      const { items } = await ok(this.app.admin.get(`${this.path}/failures`));
      assert.ok(items.length > 0, 'no failure is listed');
      assertFields(items[0], fields);
      return items[0];
    });
  }
}

/** A receiver that gives `answer`, and a webhook with `fields` that points at it. */
export async function addWebhook(t, app, { answer, ...fields } = {}) {
  const receiver = await Receiver.open(t, answer);
  return { receiver, hook: await Destination.add(app, { kind: 'webhook', url: `${receiver.url}/hook`, ...fields }) };
}

/** Throws unless the reference library accepts the request's signature. Returns the body. */
export function verify(request, secret) {
  new Webhook(secret).verify(request.text, request.headers);
  return request.body;
}

export const webhookId = (request) => request.headers['webhook-id'];

/** Waits until a receiver has had exactly these events, each once or more. */
export function receivesAll(receiver, events, timeoutMs) {
  const expected = new Set(events.map((event) => event.event_id));
  return eventually(() => assert.deepEqual(new Set(receiver.requests.map(webhookId)), expected), { timeoutMs });
}

/** Waits for an alert of this kind, and returns it. */
export function alertOf(app, kind) {
  return eventually(async () => {
    const { items } = await ok(app.admin.get('alerts', { kind }));
    assert.equal(items.length, 1, `the number of ${kind} alerts`);
    return items[0];
  });
}
