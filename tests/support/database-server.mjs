// A PostgreSQL or MariaDB of a test's own, which it may stop, crash and reconfigure.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after, before } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Database, serverDatabases } from './databases.mjs';
import { Child, atExit } from './processes.mjs';
import { forEachDatabase } from './suites.mjs';
import { eventually } from './waiting.mjs';

const script = fileURLToPath(new URL('../../scripts/database', import.meta.url));

/** Once started it has a `url`, and can be given to `install` as one of `databases` can. */
export class DatabaseServer extends Database {
  constructor(kind) {
    super({ kind });
    const parent = mkdtempSync(path.join(tmpdir(), 'laisee-database-'));
    // Under root the server runs as its system user.
    chmodSync(parent, 0o711);
    this.folder = path.join(parent, kind);
    this.remove = atExit(() => {
      execFileSync(script, ['crash', this.folder]);
      rmSync(parent, { recursive: true, force: true });
    });
  }

  /** Starts it, or starts it again, with these server options. The data and the port stay. */
  async start(options = [], env = {}) {
    await this.stop();
    this.url = await this.#run(['start', this.kind, this.folder, ...options], env);
  }

  /** Starts it as a standby, for which `primary` waits at every commit from then on. */
  async follow(primary) {
    this.url = await this.#run(['standby', primary.folder, this.folder]);
    await primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'; SELECT pg_reload_conf()");
    await eventually(async () => {
      assert.deepEqual(await primary.sql('SELECT sync_state FROM pg_stat_replication'), [['sync']]);
    });
  }

  /** Waits until a commit is waiting for the standby, and returns the ids of the processes that are. */
  commitsAwaitingStandby() {
    return eventually(async () => {
      const waiting = await this.sql("SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
      assert.notDeepEqual(waiting, [], 'no commit is waiting for the standby');
      return waiting.flat();
    });
  }

  restart() {
    return this.#run(['restart', this.folder]);
  }

  stop() {
    return this.#run(['stop', this.folder]);
  }

  crash() {
    return this.#run(['crash', this.folder]);
  }

  async #run(args, env) {
    const { code, stdout, stderr } = await new Child(script, args, { env: { ...process.env, ...env } }).finish(120_000);
    assert.equal(code, 0, stderr);
    return stdout.trim();
  }
}

/** A server, not yet started, that is removed after the suite being defined. */
export function suiteServer(kind) {
  const server = new DatabaseServer(kind);
  after(() => server.remove());
  return server;
}

/** Calls `define(server)` for each kind of server that is under test, with a new one. Tests take turns. */
export function withOwnServer(title, define, on = serverDatabases) {
  const defineWithServer = ({ kind }) => {
    const server = suiteServer(kind);
    before(() => server.start());
    define(server);
  };
  forEachDatabase(title, defineWithServer, { on, concurrency: 1 });
}

/** The URL of an installation's database, reached through `hosts` (each HOST:PORT), with these URL options. */
export function urlThrough(site, hosts, options = {}) {
  const { protocol, username, password, pathname } = new URL(site.database.url);
  const query = String(new URLSearchParams(options));
  return `${protocol}//${username}:${password}@${hosts.join(',')}${pathname}${query && `?${query}`}`;
}

export const hostOf = ({ url }) => new URL(url).host;

export const postgresDatabases = serverDatabases.filter(({ kind }) => kind === 'postgres');
