// Follows "Claim a packet" in each README as a newcomer does. It needs bash, curl and jq.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { forEachDatabase, install, ok } from '../support/index.mjs';
import { DEFAULT_URL, paste, readmes, scriptOf } from '../support/manual.mjs';

/** Resolves to the `data` of the last answer, once every answer that was printed is a success. */
async function lastAnswer(script) {
  const answers = (await paste(script)).trim().split('\n').map((line) => JSON.parse(line));
  for (const answer of answers) assert.equal(answer.code, 'OK', answer.message);
  return answers.at(-1).data;
}

forEachDatabase('the README', (database) => {
  for (const name of readmes) {
    it(`${name} leads to a claimed packet, and pays nothing more when pasted again`, async (t) => {
      const site = await install(t, database, { env: { LAISEE_ADMIN_KEY: undefined } });
      const [keyLine] = await site.server.child.printed(/^LAISEE_ADMIN_KEY=\S+$/m);
      const script = `${keyLine}\n${scriptOf(name).replaceAll(DEFAULT_URL, site.server.url)}`;

      const first = await lastAnswer(script);
      assert.equal(first.claim.user_id, 2);
      assert.ok(first.claim.amount >= 1 && first.claim.amount <= 96, `a share of ${first.claim.amount}`);
      assert.deepEqual(await lastAnswer(script), first);

      const coinsOf = async (user) => (await ok(site.defaultApp().player(user).get('wallet'))).balances[0].amount;
      assert.equal(await coinsOf(2), first.claim.amount);
      assert.equal(await coinsOf(1), 900);
    });
  }
});
