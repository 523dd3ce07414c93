// A crowd that goes on claiming from one packet, through every node, while a test breaks things.
import assert from 'node:assert/strict';
import { SENDER, claim, inspect, newPacket, packetApp } from './packets.mjs';
import { assertFields, pluck, range, sum } from './values.mjs';
import { eventually, sleep } from './waiting.mjs';

const SHARES = 100_000;
const TOTAL = 100 * SHARES;
const FIRST_USER = 1000;
const CLAIMANTS_AT_ONCE = 48;
const CLAIMS_AS_PROOF = 250;
const CLIENT_PATIENCE_MS = 1500;
const RECOVERY = { timeoutMs: 25_000 };

export class Storm {
  /** What each user was told: `{claim, balance_after}`. */
  told = new Map();
  retries = 0;
  #paidBy = new Map();
  #wrong = [];
  #attempts = [];
  #nextUser = FIRST_USER;
  #lastPaidAt;
  #longestPauseMs = 0;
  #ending = false;
  #abandoned = false;

  /** Resolves once every node of `site` is paying. */
  static async start(t, site) {
    const app = await packetApp(site);
    await app.credit(SENDER, TOTAL);
    const packet = await newPacket(app, { total_amount: TOTAL, packet_count: SHARES });
    const storm = Object.assign(new Storm(), { t, site, app, packet });
    t.signal.addEventListener('abort', () => (storm.#abandoned = true));
    storm.crowd = Promise.all(range(0, CLAIMANTS_AT_ONCE).map(() => storm.#claimInTurn()));
    await storm.paysThrough(...site.servers);
    return storm;
  }

  /** Waits until each of `servers` has acknowledged many more claims. */
  async paysThrough(...servers) {
    const paid = () => servers.map((server) => this.#paidBy.get(server) ?? 0);
    const before = paid();
    await eventually(() => {
      const more = paid().map((count, index) => count - before[index]);
      assert.ok(Math.min(...more) >= CLAIMS_AS_PROOF, `the nodes paid only ${more} more claims. ${this.#wrong.slice(0, 3)}`);
    }, RECOVERY);
  }

  /** Sends a user's claim, or sends it again. */
  claim(server, user) {
    return claim(this.app.on(server).player(user), this.packet, { command_id: 'grab' });
  }

  /** Lets those who have begun get their answer, and checks that the database holds exactly what they were told. */
  async finish() {
    this.#ending = true;
    await eventually(() => assert.equal(this.told.size, this.#nextUser - FIRST_USER, `${this.#wrong[0]}`), RECOVERY);
    await this.crowd;
    await Promise.all(this.#attempts);
    assert.deepEqual(this.#wrong.slice(0, 5), []);
    await this.#assertStored();
    const pause = `the longest pause was ${Math.round(this.#longestPauseMs)} ms`;
    this.t.diagnostic(`${this.told.size} claims, ${this.retries} retries; ${pause}`);
  }

  async #assertStored() {
    const claims = pluck([...this.told.values()], 'claim').sort((left, right) => left.user_id - right.user_id);
    const expected = claims.map(({ user_id, amount }) => [String(user_id), String(amount)]);
    for (const source of ['amount FROM claims', 'delta FROM entries', 'balance FROM accounts']) {
      const rows = await this.site.sql(`SELECT user_id, ${source} WHERE user_id >= ${FIRST_USER} ORDER BY user_id`);
      assert.deepEqual(rows, expected);
    }
    const app = this.app.on(this.site.servers.find((server) => server.running));
    assertFields(await inspect(app, this.packet), {
      claimed_count: claims.length,
      remaining_amount: TOTAL - sum(pluck(claims, 'amount')),
    });
    await app.expectEvents('red_packet.claimed', claims.length);
    await this.site.assertBooksBalance();
  }

  // Like a client behind a load balancer, each user repeats a claim that fails or hangs on the next node.
  async #claimInTurn() {
    const { servers } = this.site;
    while (!this.#ending && !this.#abandoned && this.#nextUser < FIRST_USER + SHARES) {
      const user = this.#nextUser++;
      for (let turn = user; !this.told.has(user) && !this.#abandoned; ++turn) {
        if (turn > user) ++this.retries;
        const attempt = this.#attempt(servers[turn % servers.length], user);
        this.#attempts.push(attempt);
        await Promise.race([attempt, sleep(CLIENT_PATIENCE_MS, undefined, { ref: false })]);
        // The rest leaves a small machine some time for the nodes and the database.
        await sleep(25);
      }
    }
  }

  async #attempt(server, user) {
    const answer = await this.claim(server, user).catch(() => undefined);
    if (!answer || answer.body?.code === 'UNAVAILABLE') return;
    if (answer.status !== 200) {
      const logged = server.child.stderr.split('\n').filter((line) => line.includes(answer.body?.request_id));
      this.#wrong.push(`user ${user} got ${answer.status} ${answer.text} ${logged}`);
      return;
    }
    const { claim, balance_after } = answer.body.data;
    const [earlier, latest] = [this.told.get(user), { claim, balance_after }].map((won) => JSON.stringify(won));
    if (earlier && earlier !== latest) this.#wrong.push(`user ${user} was told both ${earlier} and ${latest}`);
    this.told.set(user, { claim, balance_after });
    this.#paidBy.set(server, (this.#paidBy.get(server) ?? 0) + 1);
    const now = performance.now();
    this.#longestPauseMs = Math.max(this.#longestPauseMs, now - (this.#lastPaidAt ?? now));
    this.#lastPaidAt = now;
  }
}
