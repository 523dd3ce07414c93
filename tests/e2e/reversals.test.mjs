import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertFields, command, countCodes, invalid, notFound, ok, range, refused, suite } from '../support/index.mjs';
import { SENDER, claim, inspect, newPacket, packetApp } from '../support/packets.mjs';

const reverse = (app, { transaction_id }, fields) =>
  app.backend.post('wallet/reverse', command({ transaction_id, reason: 'chargeback', ...fields }));

suite('reversals', (site) => {
  const originals = {
    credit: [{ user_id: 1, amount: 30 }, [[1, -30]]],
    debit: [{ user_id: 1, amount: 30 }, [[1, 30]]],
    transfer: [
      { from_user_id: 1, to_user_id: 2, amount: 30 },
      [
        [1, 30],
        [2, -30],
      ],
    ],
  };
  for (const [operation, [request, opposite]] of Object.entries(originals)) {
    it(`undo a ${operation}, once`, async () => {
      const app = await site.newApp();
      await app.credit(1, 100);
      const original = await ok(app.move(operation, request));
      const reversal = await ok(reverse(app, original, { command_id: 'undo' }));
      assert.notEqual(reversal.transaction_id, original.transaction_id);
      assert.deepEqual(reversal.entries.map((entry) => [entry.user_id, entry.delta]).sort(), opposite);
      assertFields((await app.entries(1))[0], { biz_type: 'reversal', reason: 'chargeback' });

      assert.deepEqual(await ok(reverse(app, original, { command_id: 'undo' })), reversal);
      await refused(reverse(app, original), 409, 'ALREADY_REVERSED');
      await invalid(reverse(app, reversal));
      assert.deepEqual([await app.balance(1), await app.balance(2)], [100, 0]);
    });
  }

  it('pay once when they race', async () => {
    const app = await site.newApp();
    await app.credit(1, 100);
    const debit = await ok(app.move('debit', { user_id: 1, amount: 40 }));
    const answers = await Promise.all(range(0, 20).map(() => reverse(app, debit)));
    assert.deepEqual(countCodes(answers), { OK: 1, ALREADY_REVERSED: 19 });
    assert.equal(await app.balance(1), 100);
  });

  it('are refused while the coins are spent, and can be made later', async () => {
    const app = await site.newApp();
    const credit = await app.credit(1, 100);
    await ok(app.move('debit', { user_id: 1, amount: 1 }));
    await refused(reverse(app, credit), 409, 'INSUFFICIENT_BALANCE');
    await app.credit(1, 1);
    await ok(reverse(app, credit));
    assert.equal(await app.balance(1), 0);
  });

  it("do not reach packets, adjustments or another app's transactions", async () => {
    const [app, other] = await Promise.all([packetApp(site), site.newApp()]);
    const packet = await newPacket(app);
    await ok(claim(app.player(2), packet));
    await invalid(reverse(app, await inspect(app, packet)));
    await invalid(reverse(app, (await app.entries(2))[0]));
    const adjustment = command({ user_id: 3, asset: 'COIN', delta: 5, reason: 'goodwill' });
    await invalid(reverse(app, await ok(app.admin.post('wallet/adjust', adjustment))));
    await notFound(reverse(app, await other.credit(SENDER, 1)));
    await notFound(reverse(app, { transaction_id: 'no-such-transaction' }));
  });
});
