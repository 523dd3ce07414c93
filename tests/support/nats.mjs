// A real nats-server with JetStream, for one test.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { connect } from 'nats';
import { parseJson } from './client.mjs';
import { Destination, KEEP_TRYING } from './destinations.mjs';
import { Child, atExit } from './processes.mjs';
import { range } from './values.mjs';
import { eventually } from './waiting.mjs';

const STREAM = 'EVENTS';
const ANY_PORT = '-1';

export class Nats {
  port = ANY_PORT;

  /** `login` is `{token}` or `{user, pass}`, if the server is to ask for one. */
  static async open(t, login = {}) {
    const folder = mkdtempSync(path.join(tmpdir(), 'laisee-test-'));
    const removeFolder = atExit(() => rmSync(folder, { recursive: true, force: true }));
    const nats = Object.assign(new Nats(), { folder, login });
    t.after(() => nats.stop().then(removeFolder));
    await nats.start();
    return nats;
  }

  get url() {
    return `nats://127.0.0.1:${this.port}`;
  }

  /** After `stop`, it has the same port and messages. */
  async start() {
    const { token, user, pass } = this.login;
    const login = [...(token ? ['--auth', token] : []), ...(user ? ['--user', user, '--pass', pass] : [])];
    const args = ['--jetstream', '--store_dir', this.folder, '--addr', '127.0.0.1', '--port', this.port, ...login];
    // Debian puts it in /usr/sbin, which an ordinary user's PATH lacks.
    this.child = new Child('nats-server', args, { env: { PATH: `${process.env.PATH}:/usr/sbin` } });
    this.port = await eventually(() => {
      const ready = this.child.stderr.match(/client connections on [\d.]+:(\d+)[^]*Server is ready/);
      if (!ready) throw new Error(`nats-server did not start:\n${this.child.stderr}`);
      return ready[1];
    });
  }

  stop() {
    this.child.process.kill();
    return this.child.finish();
  }

  /** Adds a destination that points here. */
  connect(app, fields) {
    return Destination.add(app, { kind: 'nats', url: this.url, ...KEEP_TRYING, ...fields });
  }

  addStream(prefix = 'laisee') {
    return this.#manage((streams) => streams.add({ name: STREAM, subjects: [`${prefix}.>`] }));
  }

  /** What the stream holds: each is `{subject, id, event}`. */
  messages() {
    return this.#manage(async (streams) => {
      const { state } = await streams.info(STREAM);
      const stored = await Promise.all(range(1, state.messages).map((seq) => streams.getMessage(STREAM, { seq })));
      return stored.map((message) => ({
        subject: message.subject,
        id: message.header.get('Nats-Msg-Id'),
        event: parseJson(message.string()),
      }));
    });
  }

  async #manage(action) {
    const connection = await connect({ servers: this.url, reconnect: false, ...this.login });
    try {
      return await action((await connection.jetstreamManager()).streams);
    } finally {
      await connection.close();
    }
  }
}
