// A loopback proxy between a node and its database, for faults at an exact point in their talk.
import { once } from 'node:events';
import net from 'node:net';
import { urlThrough } from './database-server.mjs';

export const COMMIT = /COMMIT(?!TED)/;

// PostgreSQL's messages that prepare a numbered statement, and that run one. The dots are their length.
const PARSE = /P.{4}(\d+)\0([^\0]+)/gs;
const BIND = /B.{4}\0(\d+)\0/gs;

/** One connection through the proxy. */
class Link {
  /** While set, nothing passes in either direction, not even the end of the connection. */
  silent = false;
  #prepared = new Map();
  #previous = '';

  constructor(node, database) {
    Object.assign(this, { node, database });
    database.on('data', (bytes) => this.silent || node.write(bytes));
    for (const [socket, other] of [
      [node, database],
      [database, node],
    ]) {
      // `close` follows every error.
      socket.on('error', () => {});
      socket.on('close', () => this.silent || other.end());
    }
  }

  /** The node's next bytes as text, followed by the prepared statements that they run. */
  read(bytes) {
    const text = bytes.toString('latin1');
    // A statement may have begun in the bytes before.
    for (const [, name, sql] of (this.#previous + text).matchAll(PARSE)) {
      if (sql.length > (this.#prepared.get(name)?.length ?? 0)) this.#prepared.set(name, sql);
    }
    this.#previous = text;
    return [text, ...[...text.matchAll(BIND)].map(([, name]) => this.#prepared.get(name))].join('\n');
  }

  cut() {
    this.node.destroy();
    this.database.destroy();
  }
}

export class DatabaseProxy {
  #links = new Set();
  #trap;
  #silent = false;

  /**
   * Listens at `host` until an installation's `database` is dropped. Dropping blocks this process, and PostgreSQL makes
   * it wait for any connection that is still signing in, so proxies close first and their tests must take turns.
   */
  static async open(database) {
    const proxy = new DatabaseProxy();
    const { hostname, port } = new URL(database.url);
    const usualPort = database.kind === 'postgres' ? 5432 : 3306;
    proxy.listener = net.createServer({ noDelay: true }, (node) => {
      proxy.#relay(new Link(node, net.connect({ host: hostname, port: port || usualPort, noDelay: true })));
    });
    await once(proxy.listener.listen(0, '127.0.0.1'), 'listening');
    proxy.host = `127.0.0.1:${proxy.listener.address().port}`;
    const { drop } = database;
    database.drop = () => {
      proxy.close();
      drop();
    };
    return proxy;
  }

  /**
   * Waits until one connection has sent each of `patterns` in turn, and holds the last back.
   * Resolves to the `link`, the `bytes` held, and `pass()`, which sends them on after all.
   */
  intercept(...patterns) {
    return new Promise((resolve) => (this.#trap = { patterns, resolve, progress: new Map() }));
  }

  /** From now on it keeps and accepts connections but says nothing, as a hung server does. */
  hang() {
    this.#silent = true;
    for (const link of this.#links) link.silent = true;
  }

  /** Cuts every connection, and refuses new ones. */
  close() {
    this.listener.close();
    for (const link of this.#links) link.cut();
  }

  #relay(link) {
    this.#links.add(link);
    link.silent = this.#silent;
    if (this.#silent) link.database.destroy();
    link.node.on('data', (bytes) => {
      const text = link.read(bytes);
      if (link.held) link.held.push(bytes);
      else if (!link.silent && !this.#springTrap(link, bytes, text)) link.database.write(bytes);
    });
  }

  #springTrap(link, bytes, text) {
    if (!this.#trap) return false;
    const { patterns, resolve, progress } = this.#trap;
    const matched = progress.get(link) ?? 0;
    if (!patterns[matched].test(text)) return false;
    progress.set(link, matched + 1);
    if (matched + 1 < patterns.length) return false;
    this.#trap = undefined;
    link.held = [bytes];
    const pass = () => {
      link.database.write(Buffer.concat(link.held));
      link.held = undefined;
    };
    resolve({ link, bytes, pass });
    return true;
  }
}

/** Adds a node that reaches the database through a proxy of its own, and returns the proxy. */
export async function startProxiedNode(site) {
  const proxy = await DatabaseProxy.open(site.database);
  await site.startServer({ flags: { database: urlThrough(site, [proxy.host]) } });
  return proxy;
}

/** Cuts the next transaction that writes to `table` at its COMMIT: before the server has it, or once it has answered. */
export async function cutCommit(proxy, table, { delivered }) {
  const { link, pass } = await proxy.intercept(new RegExp(`INSERT INTO ${table} `), COMMIT);
  if (delivered) {
    link.silent = true;
    pass();
    await once(link.database, 'data');
  }
  link.cut();
}
