// Clients who tell every story at once, and keep a history, while a test breaks things.
import assert from 'node:assert/strict';
import { install, range, sleep } from '../../support/index.mjs';
import { freePorts } from '../../support/starting.mjs';
import { Call } from './call.mjs';
import { KINDS, STORIES, setScene } from './stories.mjs';
import { verify } from './verify.mjs';

const CLIENTS = 48;
const PATIENCE_MS = 1500;
const REST_AFTER_FAILURE_MS = 40;
// Other nodes learn of a new kind of gift code within about a second.
const SETTINGS_SPREAD_MS = 1500;
const RECOVERY_MS = 60_000;

/** Installs one node on a port that it keeps, so that no retry goes to a port that another program has taken since. */
export async function installRestartable(t, database, settings) {
  const [port] = await freePorts(1);
  return install(t, database, { flags: { listen: `127.0.0.1:${port}` }, ...settings });
}

/** How many times a fault is repeated. */
export const ROUNDS = Number(process.env.TEST_ROUNDS || 3);

export class Load {
  calls = [];
  /** How many attempts have had a 503 or no answer. */
  unknowns = 0;
  #attempts = new Set();
  #watchers = new Set();
  #ending = false;
  #stopped = new AbortController();

  /** Resolves once every kind of command has succeeded. Clients go to each of the site's nodes in turn. */
  static async start(t, site) {
    const scene = await setScene(site);
    const load = Object.assign(new Load(), { t, site, app: scene.app });
    if (site.servers.length > 1) await sleep(SETTINGS_SPREAD_MS);
    t.signal.addEventListener('abort', () => load.#stopped.abort());
    const unseen = new Set(KINDS);
    const warm = load.until((call) => unseen.delete(call.kind) && unseen.size === 0);
    load.clients = Promise.all(range(0, CLIENTS).map((first) => load.#tellStories(first, scene)));
    await warm;
    return load;
  }

  get acknowledged() {
    return this.calls.filter((call) => call.data);
  }

  /** Resolves at the first acknowledgement for which `enough(call, server)` is true, before any other is read. */
  until(enough) {
    return this.#watch((known, call, server) => known && call.data && enough(call, server));
  }

  /** Waits for an attempt to get a 503 or no answer. */
  falter() {
    return this.#watch((known) => !known);
  }

  #watch(enough) {
    const { signal } = this.#stopped;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const end = (error) => {
        clearTimeout(timer);
        signal.removeEventListener('abort', abort);
        this.#watchers.delete(watcher);
        return error ? reject(error) : resolve();
      };
      const watcher = (...outcome) => enough(...outcome) && end();
      const abort = () => end(signal.reason);
      const timer = setTimeout(end, RECOVERY_MS, new Error('the load did not get there in time'));
      signal.addEventListener('abort', abort);
      this.#watchers.add(watcher);
    });
  }

  /** Waits for `count` more acknowledgements, from one node if it is given. */
  advance(count, node) {
    return this.until((call, server) => (!node || server === node) && --count <= 0);
  }

  /** Lets every story end and every unknown outcome be settled, and verifies the history. */
  async finish() {
    this.#ending = true;
    const timer = setTimeout(() => this.#stopped.abort(new Error('some calls never got an answer')), RECOVERY_MS);
    await this.clients;
    await Promise.allSettled(this.#attempts);
    clearTimeout(timer);
    this.#stopped.signal.throwIfAborted();

    const { acknowledged, calls, site } = this;
    const retried = calls.filter((call) => call.attempts > 1).length;
    assert.ok(acknowledged.length < calls.length, 'nothing was refused');
    this.t.diagnostic(
      `${acknowledged.length} acknowledged, ${calls.length - acknowledged.length} refused; ${retried} were retried`,
    );
    await verify(site, this.app.on(site.servers.find((server) => server.running)), acknowledged);
  }

  async #tellStories(first, scene) {
    try {
      for (let turn = first; !this.#ending; ++turn)
        await STORIES[turn % STORIES.length]((terms) => this.#ask(terms), scene);
    } catch (error) {
      this.#stopped.abort(error);
    }
  }

  // Like a client behind a load balancer, it repeats a call that fails or hangs on the next node. Its patience
  // grows, or on a slow machine the repeats would crowd out everything else.
  async #ask(terms) {
    const call = new Call(terms);
    const { servers } = this.site;
    for (let turn = this.calls.push(call); ; ++turn) {
      this.#stopped.signal.throwIfAborted();
      const attempt = this.#attempt(call, servers[turn % servers.length]);
      const patience = PATIENCE_MS * Math.min(call.attempts, 4);
      const known = servers.length > 1 ? Promise.race([attempt, sleep(patience, false, { ref: false })]) : attempt;
      if (await known) return call.data;
      await sleep(REST_AFTER_FAILURE_MS);
    }
  }

  async #attempt(call, server) {
    const attempt = call.attempt(this.app.on(server)).catch((error) => this.#stopped.abort(error));
    this.#attempts.add(attempt);
    const known = await attempt;
    this.#attempts.delete(attempt);
    if (!known) ++this.unknowns;
    for (const watcher of this.#watchers) watcher(known, call, server);
    return known;
  }
}
