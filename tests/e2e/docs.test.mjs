// Runs each page's shell blocks in order, after the README's, on a new server. A call may be refused only
// where a comment names the code. A block that cannot run here opens with "```sh no-run".
import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';
import { binary, command, install, ok } from '../support/index.mjs';
import { DEFAULT_URL, docs, errorCodes, paste, scriptOf } from '../support/manual.mjs';
import { configure, join, newPacket, packetApp, reaches, view } from '../support/packets.mjs';
import { Receiver } from '../support/receiver.mjs';

const READERS_URL = 'https://example.com';

// What a page's text takes its reader to have: variables in `env`, a script `before` in place of the
// README's, and what its commands must then print.
const givens = {
  async 'docs/gift-codes.md'(site) {
    const app = site.defaultApp();
    const rewards = [{ asset: 'COIN', amount: 5 }];
    const { batch } = await ok(app.admin.post('gift-codes/batches', command({ name: 'Partner', scheme: 'imported', rewards })));
    await ok(app.admin.post(`gift-codes/batches/${batch.batch_id}/import`, 'code\nFIRST-CODE\n'));
    writeFileSync(path.join(site.folder, 'partner.csv'), 'code\nSECOND-CODE\n');
    return { env: { BATCH_ID: batch.batch_id, CODE: 'FIRST-CODE', PLAYER_TOKEN: app.token(3) } };
  },

  // COIN can be declared paid out only before its first entry, which the README's block would make.
  async 'docs/payouts.md'(site) {
    const app = site.defaultApp();
    await configure(app, { enabled: true, amount_tiers: [100], count_tiers: [5], daily_send_limit: 1 });
    await ok(app.backend.put('rooms/lobby', { region_id: 1 }));
    return { before: '' };
  },

  async 'docs/red-packets.md'(site) {
    const app = await packetApp(site, { lottery_seconds: 3 });
    const lottery = await newPacket(app, { packet_type: 'lottery', packet_count: 2 });
    const entrants = [2, 3, 4, 5, 6, 7];
    await Promise.all(entrants.map((user) => ok(join(app.player(user), lottery))));
    await reaches(app, lottery, 'finished');
    const { seed, seed_hash, claims } = await view(app.player(1), lottery);
    return {
      env: { seed, entrants: entrants.join(' '), packet_count: 2 },
      prints: `${seed_hash}  -\n${claims.map((claim) => `${claim.user_id}\n`).join('')}`,
    };
  },
};

describe('the shell commands', { concurrency: 2 }, () => {
  const codes = errorCodes().map((pair) => pair.split(' ')[0]);

  for (const page of docs.filter(scriptOf)) {
    it(`of ${page} work`, async (t) => {
      const flags = { 'log-level': 'debug', 'allow-private-destinations': true };
      const [site, receiver] = await Promise.all([install(t, { kind: 'sqlite' }, { flags }), Receiver.open(t)]);
      const given = (await givens[page]?.(site)) ?? {};
      const script = `${given.before ?? scriptOf('README.md')}\n${scriptOf(page)}`;
      for (const [url] of script.matchAll(/\w+:\/\/[\w.:@-]+/g)) {
        assert.ok([DEFAULT_URL, READERS_URL].includes(url), `a block that runs may not reach ${url}`);
      }
      const programs = path.join(site.folder, 'bin');
      mkdirSync(programs);
      symlinkSync(binary, path.join(programs, 'laisee'));

      const printed = await paste(script.replaceAll(DEFAULT_URL, site.server.url).replaceAll(READERS_URL, receiver.url), {
        cwd: site.folder,
        env: { PATH: `${programs}:${process.env.PATH}`, LAISEE_DATA: site.dataFolder, LAISEE_ADMIN_KEY: site.adminKey, ...given.env },
      });
      if (given.prints) assert.ok(printed.includes(given.prints), `expected\n${given.prints}in\n${printed}`);

      // The log has every answer, whatever the script did with it.
      await site.server.stop();
      const answered = new Set(site.server.logs.filter(({ message }) => message === 'answered').map(({ code }) => code));
      const announced = codes.filter((code) => new RegExp(`# .*\\b${code}\\b`).test(script));
      assert.deepEqual(answered, new Set(['OK', ...announced]), `answers were ${[...answered]}:\n${printed.slice(-3000)}`);
    });
  }
});
