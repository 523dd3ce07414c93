// The clock that counts is the node's on SQLite, and otherwise the database server's.
import assert from 'node:assert/strict';
import { chmodSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { before, it } from 'node:test';
import { skewedClock } from '../support/clock.mjs';
import { suiteServer } from '../support/database-server.mjs';
import { atExit, eventually, forEachDatabase, ok, refused } from '../support/index.mjs';
import { CONFIG, FUNDS, SENDER, claim, newPacket, packetApp, reaches } from '../support/packets.mjs';
import { DAY_MS, Fan, STAR, define, taskApp } from '../support/tasks.mjs';
import { Load, installRestartable } from './books/load.mjs';

const HOUR = 3600;
const DAY = DAY_MS / 1000;
const LASTING = { exp: 2 ** 32 };

/** A clock for the programs started with its `env`. They read its offset from a file, once a second. */
class SteppedClock {
  constructor() {
    const folder = mkdtempSync(path.join(tmpdir(), 'laisee-clock-'));
    atExit(() => rmSync(folder, { recursive: true }));
    // Under root a database server runs as its system user.
    chmodSync(folder, 0o755);
    this.file = path.join(folder, 'offset');
    this.env = {
      ...skewedClock(0).env,
      FAKETIME: undefined,
      FAKETIME_TIMESTAMP_FILE: this.file,
      FAKETIME_CACHE_DURATION: '1',
    };
    this.set(0);
  }

  set(seconds) {
    writeFileSync(`${this.file}.new`, `${seconds < 0 ? '' : '+'}${seconds}\n`);
    renameSync(`${this.file}.new`, this.file);
  }

  /** Sets the offset from the true time, and waits until the node goes by it. */
  async step(app, seconds) {
    this.set(seconds);
    await eventually(async () => {
      const { server_time_ms } = await ok(app.admin.get(CONFIG));
      assert.ok(Math.abs(server_time_ms - Date.now() - seconds * 1000) < 60_000, 'the clock has not stepped');
    });
  }
}

function clockTests(database) {
  const clock = new SteppedClock();
  const server = database.kind === 'sqlite' ? undefined : suiteServer(database.kind);
  if (server) before(() => server.start([], clock.env));

  async function installWithClock(t) {
    const site = await installRestartable(t, server ?? database, server ? {} : { env: clock.env });
    await clock.step(site.defaultApp(), 0);
    return site;
  }

  it('under load loses nothing, even if the node restarts in the past', async (t) => {
    const site = await installWithClock(t);
    const load = await Load.start(t, site);
    for (const seconds of [HOUR, -HOUR]) {
      await clock.step(load.app, seconds);
      await load.advance(200);
    }
    await site.server.kill();
    await site.server.start();
    await load.advance(200);
    // Packets that were sent in the future end only when it comes.
    await clock.step(load.app, 2 * HOUR);
    await load.finish();
  });

  it('reopens no refunded packet, and pays no day twice', async (t) => {
    const site = await installWithClock(t);
    const [packets, tasks] = [await packetApp(site), await taskApp(site)];
    const packet = await newPacket(packets);
    await define(tasks, 'watch');
    await Fan.join(tasks, 7);
    const fan = new Fan(tasks, 7, STAR, LASTING);
    assert.equal((await fan.earn('watch')).claimed, true);

    await clock.step(tasks, DAY);
    await reaches(packets, packet, 'refunded');
    await eventually(async () => assert.equal((await fan.earn('watch')).claimed, true));
    for (const seconds of [0, DAY]) {
      await clock.step(tasks, seconds);
      await refused(claim(packets.player(2, LASTING), packet), 409, 'RED_PACKET_EXPIRED');
      assert.equal((await fan.earn('watch')).claimed, false);
    }
    assert.equal(await packets.balance(SENDER), FUNDS);
    assert.equal(await fan.crystals(), 40);
  });
}

forEachDatabase('a clock stepped both ways', clockTests, { concurrency: 1 });
