import assert from 'node:assert/strict';
import { it } from 'node:test';
import { withOwnServer } from '../support/database-server.mjs';
import { eventually, install, refused } from '../support/index.mjs';
import { Storm } from '../support/storm.mjs';

const answers = (node, path, status) => async () => assert.equal((await node.anonymous.get(path)).status, status);

withOwnServer('two nodes whose database is restarted', (server) => {
  for (const ending of ['stop', 'crash']) {
    it(`give a 503 after its ${ending}, then resume unaided and lose no claim`, async (t) => {
      const site = await install(t, server, { nodes: 2 });
      const storm = await Storm.start(t, site);
      await server[ending]();
      try {
        for (const node of site.servers) {
          const app = storm.app.on(node);
          const write = await app.move('credit', { user_id: 2, amount: 1 });
          await refused(write, 503, 'UNAVAILABLE');
          assert.match(write.headers['retry-after'], /^\d+$/);
          await refused(app.player(2).get('wallet'), 503, 'UNAVAILABLE');
          await eventually(answers(node, '/readyz', 503));
          await answers(node, '/healthz', 200)();
        }
      } finally {
        await server.restart();
      }
      await storm.paysThrough(...site.servers);
      for (const node of site.servers) await eventually(answers(node, '/readyz', 200));
      await storm.finish();
      assert.equal(await storm.app.balance(2), 0);
    });
  }
});
