// All that a client needs to talk to laisee: calls that are safe to repeat, a clock, and the stream.
import { type Int, commandId, parseJson } from '../shared/numbers';
import { Refusal, fetchOk } from '../shared/refusal';
import type { Schema } from '../admin/api/types';

/** A real app gets the token from its own login, and knows the rest. */
export interface Session {
  token: string;
  user_id: Int;
  room_id: string;
  region_id: Int;
  star_id: Int;
  gift_code: string;
  operator: string;
  password: string;
}

export type Broadcast = Partial<Schema<'Event'>> & { broadcast_type: string };

const TRIES = 3;
const RETRY_MS = 1000;

export class Client {
  private clockOffset = 0;

  constructor(readonly session: Session) {}

  static async signIn() {
    return new Client(parseJson(await (await fetchOk('/demo/session')).text()) as Session);
  }

  /** The server's time, for countdowns. A phone's own clock may be wrong. */
  now() {
    return Date.now() + this.clockOffset;
  }

  /** A GET, or with a body a POST. When the outcome is unknown it sends the same request again. */
  async call<Answer>(path: string, body?: object, triesLeft = TRIES): Promise<Answer> {
    try {
      const response = await fetchOk(path, {
        method: body ? 'POST' : 'GET',
        headers: { Authorization: `Bearer ${this.session.token}`, 'Content-Type': 'application/json' },
        body: JSON.stringify(body),
      });
      const json = parseJson(await response.text()) as { data?: { server_time_ms?: number } };
      // A repeated POST gets its first answer again, with the time that it had then.
      if (!body && json.data?.server_time_ms) this.clockOffset = json.data.server_time_ms - Date.now();
      // Only the answers under /api/v1 come in an envelope.
      return (path.startsWith('/api/v1/') ? json.data : json) as Answer;
    } catch (error) {
      if (triesLeft === 1 || !(error instanceof Refusal && error.code === 'UNAVAILABLE')) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      return this.call(path, body, triesLeft - 1);
    }
  }

  /** For whatever moves coins. Every try has the same `command_id`, so they move once. */
  command<Answer>(path: string, body: object = {}) {
    return this.call<Answer>(path, { ...body, command_id: commandId() });
  }

  /** Broadcasts are not replayed, so `onConnect` should fetch whatever may have been missed. */
  listen(onBroadcast: (broadcast: Broadcast) => void, onConnect: () => void) {
    const { token, region_id, room_id } = this.session;
    const socket = new WebSocket(`${location.origin.replace('http', 'ws')}/api/v1/stream`);
    const send = (message: object) => socket.send(JSON.stringify(message));
    socket.onopen = () => send({ type: 'auth', token });
    socket.onmessage = ({ data }) => {
      const message = parseJson(data) as Broadcast & { type?: string; topic?: string };
      if (message.broadcast_type) onBroadcast(message);
      if (message.type === 'subscribed' && message.topic === 'room') onConnect();
      if (message.type === 'authenticated') {
        send({ type: 'subscribe', topic: 'region', region_id });
        send({ type: 'subscribe', topic: 'rewards' });
        send({ type: 'subscribe', topic: 'room', room_id });
      }
    };
    // The wait is random, so that a room's viewers do not all come back at once.
    socket.onclose = () => setTimeout(() => this.listen(onBroadcast, onConnect), RETRY_MS * (1 + 2 * Math.random()));
  }
}
