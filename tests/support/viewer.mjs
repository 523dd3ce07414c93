// A player's WebSocket, through a standard client.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import WebSocket from 'ws';
import { parseJson, toJson } from './client.mjs';
import { eventually } from './waiting.mjs';

export class Viewer {
  broadcasts = [];
  #replies = [];

  /** Connects until the test `t` ends. With no `headers`, it is as a browser would. */
  static async connect(t, server, headers) {
    const viewer = new Viewer();
    viewer.socket = new WebSocket(`${server.url.replace('http', 'ws')}/api/v1/stream`, { headers });
    t.after(() => viewer.socket.terminate());
    viewer.socket.on('message', (bytes, isBinary) => {
      assert.equal(isBinary, false);
      const message = parseJson(bytes.toString());
      (message.broadcast_type ? viewer.broadcasts : viewer.#replies).push(message);
    });
    await once(viewer.socket, 'open');
    // A reset is one way for a server to hang up, and `closed` tells of it.
    viewer.socket.on('error', () => {});
    return viewer;
  }

  /** Connects with a player's client, and subscribes to each of `topics`. */
  static async watch(t, player, ...topics) {
    const viewer = await Viewer.connect(t, player.server, player.headers);
    assert.deepEqual(await viewer.reply(), { type: 'authenticated' });
    for (const topic of topics) {
      const reply = await viewer.subscribe(topic);
      assert.equal(reply.type, 'subscribed', toJson(reply));
    }
    return viewer;
  }

  /** The next message that is not a broadcast. */
  reply() {
    const take = () => this.#replies.shift() ?? assert.fail('no reply came');
    return eventually(take, { intervalMs: 5 });
  }

  /** Sends a string as it is, and anything else as JSON. Resolves to the reply. */
  ask(command) {
    this.socket.send(typeof command === 'string' ? command : toJson(command));
    return this.reply();
  }

  subscribe(topic) {
    return this.ask({ type: 'subscribe', ...topic });
  }

  /** Waits for a broadcast with these fields, and returns it. */
  hears(fields) {
    const matches = (message) => Object.entries(fields).every(([name, value]) => message[name] === value);
    return eventually(() => this.broadcasts.find(matches) ?? assert.fail(`no broadcast has ${toJson(fields)}`));
  }

  closed() {
    return eventually(() => assert.equal(this.socket.readyState, WebSocket.CLOSED), { timeoutMs: 30_000 });
  }
}

export const region = (region_id) => ({ topic: 'region', region_id });
export const room = (room_id) => ({ topic: 'room', room_id });
export const REWARDS = { topic: 'rewards' };
