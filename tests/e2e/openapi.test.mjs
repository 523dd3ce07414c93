// The OpenAPI document, and the check of answers against it. The tests' client makes that check on
// every answer in every file, so here it is shown to catch what it should.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { databases, listRoutes, suite } from '../support/index.mjs';
import { contract } from '../support/openapi.mjs';

const schemasOf = ({ parameters, requestBody, responses }) =>
  [...parameters, ...[requestBody, ...Object.values(responses)].flatMap((part) => Object.values(part?.content ?? {}))].map(
    ({ schema }) => schema,
  );

suite(
  'the OpenAPI document',
  (site) => {
    it('is the same from the server and from the subcommand', async () => {
      const [served, printed] = await Promise.all([site.server.anonymous.get('/openapi.json'), site.run(['openapi'])]);
      assert.ok(served.text === printed.stdout.trim());
    });

    it('has what a client generator needs: unique ids, summaries, path parameters and sound schemas', async () => {
      const ids = new Set();
      for (const [template, operations] of Object.entries(contract().document.paths)) {
        for (const operation of Object.values(operations)) {
          const { operationId, summary, parameters } = operation;
          assert.ok(!ids.has(operationId), `${operationId} is used twice`);
          ids.add(operationId);
          assert.ok(summary, `${operationId} has no summary`);
          const inPath = parameters.filter((parameter) => parameter.in === 'path').map(({ name }) => `{${name}}`);
          assert.deepEqual(inPath, template.match(/{\w+}/g) ?? [], operationId);
          for (const schema of schemasOf(operation)) assert.doesNotThrow(() => contract().validator(schema), operationId);
        }
      }
    });

    it('describes what each GET answers in a new app', async () => {
      const app = await site.newApp();
      const clients = { player: app.player(1), backend: app.backend, operator: app.admin, anyone: site.server.anonymous };
      for (const { method, path, caller } of await listRoutes(site.server)) {
        if (method !== 'GET') continue;
        const answer = await clients[caller].get(path);
        assert.ok(answer.status < 500, `${answer.call} answered ${answer.text}`);
      }
    });

    it('does not pass an answer with an unknown, missing or mistyped field, or from an unknown route', async () => {
      const app = await site.newApp();
      await app.credit(7, 100);
      const answer = await app.player(7).get('wallet');
      const [balance] = answer.body.data.balances;
      const withBalance = (changed) => ({ text: JSON.stringify({ ...answer.body, data: { balances: [changed] } }) });
      const check = (changes) => () => contract().check({ ...answer, ...changes });

      assert.doesNotThrow(check(withBalance(balance)));
      assert.throws(check(withBalance({ ...balance, colour: 'red' })), /balances\/0 must NOT have additional.*colour/);
      assert.throws(check(withBalance({ ...balance, amount: undefined })), /must have required property 'amount'/);
      assert.throws(check(withBalance({ ...balance, amount: '100' })), /amount must be integer/);
      assert.throws(check({ call: 'GET /api/v1/purse' }), /no such route/);
      assert.throws(check({ headers: { 'content-type': 'text/html' } }), /may not be text\/html/);
      assert.throws(check({ status: 409, text: '{"error": "no"}' }), /must have required property 'code'/);
    });
  },
  { on: databases.slice(0, 1) },
);
