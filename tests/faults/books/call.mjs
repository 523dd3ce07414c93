// One intent of a client, and everything that it was told about it.
import assert from 'node:assert/strict';
import { toJson } from '../../support/index.mjs';

export class Call {
  /** The `data` of each success. There are several only if an attempt that was given up on got its answer late. */
  successes = [];
  /** How many attempts got a 503 or no answer. */
  unknowns = 0;
  attempts = 0;
  startedAt = performance.now();
  acknowledgedAt = Infinity;

  /**
   * `send(app)` makes an attempt, the same each time. `facts(data)` lists the rows that a success must leave.
   * `refusals` are the codes that the rules allow. `paysOnce` marks a claim that has a natural key instead of a
   * `command_id`, so that its repeat succeeds with `claimed: false`. `gist(data)` is what every success must share.
   */
  constructor({ kind, send, facts, refusals = [], paysOnce = false, gist = toJson, ...details }) {
    Object.assign(this, { kind, send, facts, refusals, paysOnce, gist, ...details });
  }

  get data() {
    return this.successes[0];
  }

  /** Makes one attempt, and resolves to whether the outcome is now known. Throws at an answer that cannot be right. */
  async attempt(app) {
    ++this.attempts;
    const answer = await this.send(app).catch((error) => {
      if (error instanceof assert.AssertionError) throw error;
    });
    if (!answer || answer.body?.code === 'UNAVAILABLE') {
      ++this.unknowns;
      return false;
    }
    if (answer.status === 200) {
      this.successes.push(answer.body.data ?? answer.body);
      this.acknowledgedAt = Math.min(this.acknowledgedAt, performance.now());
    } else if (!this.refusals.includes(answer.body?.code)) {
      const logged = app.server.child.stderr.split('\n').filter((line) => line.includes(answer.body?.request_id));
      assert.fail(`${this.kind}: ${answer.call} answered ${answer.status} ${answer.text} ${logged}`);
    }
    return true;
  }

  /** Asserts that the successes tell one story. */
  assertConsistent() {
    const told = `${this.kind} was told ${toJson(this.successes)}`;
    if (!this.paysOnce) return assert.equal(new Set(this.successes.map((data) => this.gist(data))).size, 1, told);
    const payments = this.successes.filter(({ claimed }) => claimed).length;
    assert.ok(payments === 1 || (payments === 0 && this.unknowns > 0), told);
  }

  /** Sends an acknowledged call again. */
  async replay(app) {
    const count = this.successes.length;
    await this.attempt(app);
    assert.equal(this.successes.length, count + 1, `the replay of ${this.kind} ${toJson(this.data)} did not succeed`);
    this.assertConsistent();
  }
}
