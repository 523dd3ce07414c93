// Follows "Claim a packet" in each README as a newcomer does. It needs bash, curl and jq.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';
import { Child, forEachDatabase, install, ok } from '../support/index.mjs';

const DEFAULT_URL = 'http://127.0.0.1:8080';

function curlBlock(name) {
  const text = readFileSync(new URL(`../../${name}`, import.meta.url), 'utf8');
  const blocks = [...text.matchAll(/^```sh\n(.*?)^```$/gms)].map(([, block]) => block);
  const found = blocks.filter((block) => block.includes('curl '));
  assert.equal(found.length, 1, `${name} has one block of curl lines`);
  assert.ok(found[0].includes(DEFAULT_URL), 'the block calls the default address');
  return found[0];
}

/** Resolves to the `data` of the last answer, once every answer that was printed is a success. */
async function paste(script) {
  const { code, stdout, stderr } = await new Child('bash', ['-euo', 'pipefail', '-c', script]).finish();
  assert.equal(code, 0, stderr);
  const answers = stdout.trim().split('\n').map((line) => JSON.parse(line));
  for (const answer of answers) assert.equal(answer.code, 'OK', answer.message);
  return answers.at(-1).data;
}

forEachDatabase('the README', (database) => {
  for (const name of ['README.md', 'README.zh-CN.md']) {
    it(`${name} leads to a claimed packet, and pays nothing more when pasted again`, async (t) => {
      const site = await install(t, database, { env: { LAISEE_ADMIN_KEY: undefined } });
      const [keyLine] = await site.server.child.printed(/^LAISEE_ADMIN_KEY=\S+$/m);
      const script = `${keyLine}\n${curlBlock(name).replaceAll(DEFAULT_URL, site.server.url)}`;

      const first = await paste(script);
      assert.equal(first.claim.user_id, 2);
      assert.ok(first.claim.amount >= 1 && first.claim.amount <= 96, `a share of ${first.claim.amount}`);
      assert.deepEqual(await paste(script), first);

      const coinsOf = async (user) => (await ok(site.defaultApp().player(user).get('wallet'))).balances[0].amount;
      assert.equal(await coinsOf(2), first.claim.amount);
      assert.equal(await coinsOf(1), 900);
    });
  }
});
