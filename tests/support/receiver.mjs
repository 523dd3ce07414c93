// An HTTP server on loopback that stands for an app's own service, and keeps what it is sent.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { parseJson } from './client.mjs';
import { eventually } from './waiting.mjs';

/** Ways to answer. Each takes the response, then the request as `requests` keeps it. */
export const answerWith = (status, headers) => (response) => response.writeHead(status, headers).end();
export const accept = answerWith(204);
export const neverAnswer = () => {};

/** Uses each way once, and the last from then on. */
export function inTurn(...ways) {
  return (...args) => (ways.length > 1 ? ways.shift() : ways[0])(...args);
}

/** Waits for a growing list to hold `count` items, and returns them. Fails if it has more. */
export function reachesLength(items, count) {
  return eventually(() => {
    assert.equal(items.length, count, 'the number of messages received');
    return [...items];
  });
}

export class Receiver {
  /** Each is `{method, url, headers, text, body, atMs}`. */
  requests = [];
  port = 0;

  #server = http.createServer(async (incoming, response) => {
    const body = await text(incoming).catch(() => undefined);
    if (body === undefined) return;
    const { method, url, headers } = incoming;
    const request = { method, url, headers, text: body, body: body && parseJson(body), atMs: Date.now() };
    this.requests.push(request);
    this.answer(response, request);
  });

  /** Listens until the test `t` ends. `answer` may be replaced at any time. */
  static async open(t, answer = accept) {
    const receiver = Object.assign(new Receiver(), { answer });
    t.after(() => receiver.stop());
    return receiver.start();
  }

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** After `stop`, it listens on the same port again. */
  async start() {
    await once(this.#server.listen(this.port, '127.0.0.1'), 'listening');
    this.port = this.#server.address().port;
    return this;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  received(count) {
    return reachesLength(this.requests, count);
  }
}
