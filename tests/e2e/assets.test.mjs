import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertFields, invalid, ok, refused, suite } from '../support/index.mjs';

suite('assets', (site) => {
  it('start as COIN, and the scoped CRYSTAL and EXP', async () => {
    const { items } = await ok((await site.newApp()).admin.get('assets'));
    const scoped = Object.fromEntries(items.map((item) => [item.asset, item.scoped]));
    assert.deepEqual(scoped, { COIN: false, CRYSTAL: true, EXP: true });
  });

  it('must be declared, in each app and in exactly that spelling', async () => {
    const [app, other] = await Promise.all([site.newApp(), site.newApp()]);
    const sword = { user_id: 7, asset: 'item:sword', amount: 1 };
    assert.match(await invalid(app.move('credit', sword)), /item:sword/);
    await ok(app.admin.put('assets/item:sword', { name: 'Sword' }));
    await ok(app.move('credit', sword));
    assert.deepEqual([await app.balance(7, 'item:sword'), await app.balance(7)], [1, 0]);
    await invalid(other.move('credit', sword));
    await invalid(app.move('credit', { ...sword, asset: 'coin' }));
  });

  it('keep a balance for each star when scoped', async () => {
    const app = await site.newApp();
    for (const [scope, amount] of [
      [undefined, 1],
      [11, 20],
      [12, 300],
    ])
      await app.credit(7, amount, { asset: 'CRYSTAL', scope });
    const fromStar11 = { asset: 'CRYSTAL', scope: 11 };
    await refused(app.move('debit', { ...fromStar11, user_id: 7, amount: 21 }), 409, 'INSUFFICIENT_BALANCE');
    await ok(app.move('transfer', { ...fromStar11, from_user_id: 7, to_user_id: 8, amount: 5 }));
    const { balances } = await ok(app.player(7).get('wallet'));
    assert.deepEqual(
      balances.map(({ scope, amount }) => [scope, amount]),
      [
        [0, 1],
        [11, 15],
        [12, 300],
      ],
    );
    assert.equal(await app.balance(8, 'CRYSTAL', 11), 5);
  });

  it('have only scope 0 when not scoped', async () => {
    const app = await site.newApp();
    await app.credit(7, 10, { scope: 11 });
    assert.deepEqual((await ok(app.player(7, { star_id: 11 }).get('wallet'))).balances, [
      { asset: 'COIN', scope: 0, amount: 10 },
    ]);
  });

  it('can change scoping until they have entries, and their name at any time', async () => {
    const app = await site.newApp();
    const put = async (changes) => (await ok(app.admin.put('assets/GEM', changes))).definition;
    await put({ name: 'Gem' });
    assertFields(await put({ scoped: true }), { name: 'Gem', scoped: true, has_entries: false });
    await app.credit(7, 1, { asset: 'GEM', scope: 3 });
    await refused(app.admin.put('assets/GEM', { scoped: false }), 409, 'ASSET_IN_USE');
    assertFields(await put({ name: '宝石' }), { name: '宝石', scoped: true, has_entries: true });
  });
});
