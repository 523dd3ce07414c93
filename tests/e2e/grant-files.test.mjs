// Grant files as people and spreadsheets save them.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { ONLY_SQLITE } from '../support/codes.mjs';
import { USERS, csv, grantFile, preview, rewardFile, uploadGrant } from '../support/grants.mjs';
import { MAX_AMOUNT, assertFields, invalid, ok, pluck, range, suite } from '../support/index.mjs';

const PLAIN = rewardFile('7,COIN,1000', '8,COIN,25');

const SAME_AS_PLAIN = {
  'a byte-order mark and CRLF': `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`,
  'CR alone, and no last line end': PLAIN.trim().replaceAll('\n', '\r'),
  semicolons: PLAIN.replaceAll(',', ';'),
  tabs: PLAIN.replaceAll(',', '\t'),
  'quoted cells': PLAIN.replace(/\w+/g, '"$&"'),
  'spaces around cells': PLAIN.replaceAll(',', ' , '),
  'empty rows and columns': csv(',,,,', ',user_id,asset,amount,', '', ',7,COIN,1000,', ',,,,', ',8,COIN,25,', ',,,,'),
  'a title above the headings': `Compensation for May,,\n"Made by Li, finance",,\n\n${PLAIN}`,
  'other spellings, orders and columns': csv(
    'Amount,Note,User ID,ASSET',
    '1000,"late, twice\nin May",7,COIN',
    '25,,8,COIN',
  ),
  'Chinese headings': csv('用户ID,资产,数量', '7,COIN,1000', '8,COIN,25'),
  'zero decimals': rewardFile('7,COIN,1000.00', '8,COIN,25.0'),
  'a comma between thousands': rewardFile('7,COIN,"1,000"', '8,COIN,25'),
  'a space between thousands': rewardFile('7,COIN,1 000', '8,COIN,25'),
  'ids written as text': rewardFile("'7,COIN,1000", '"=""8""",COIN,25'),
};

const BAD_LINES = {
  '1.23457E+17,COIN,5': /spreadsheet.*1\.23457E\+17/,
  '123456789012345000,COIN,5': /123456789012345000.*spreadsheet/,
  '9223372036854775808,COIN,5': /user_id/,
  '0,COIN,5': /user_id/,
  '-4,COIN,5': /user_id/,
  ',COIN,5': /user_id/,
  'Total,,1025': /user_id/,
  '9,GEM,5': /GEM/,
  '9,,5': /asset/,
  '9,COIN': /amount|cells/,
  '9,COIN,0': /amount/,
  '9,COIN,-5': /amount/,
  '9,COIN,2.5': /amount/,
  '9,COIN,1.23E+11': /1\.23E\+11/,
  '9,COIN,#N/A': /amount/,
  [`9,COIN,${MAX_AMOUNT + 1}`]: /amount/,
};

// Either is a thousand in one country, and one in another.
const AMBIGUOUS = {
  'an unquoted comma': rewardFile('7,COIN,1,000'),
  'an unquoted comma before an empty scope': csv('user_id,asset,amount,scope', '7,COIN,1,000'),
  'an unquoted comma before an empty column': csv('user_id,asset,amount,', '7,COIN,1,500'),
  'a comma among semicolons': csv('user_id;asset;amount', '7;COIN;1,000'),
  'a point before three digits': csv('user_id;asset;amount', '7;COIN;1.000'),
};

const UNREADABLE = {
  'UTF-16': [Buffer.from(`\ufeff${PLAIN}`, 'utf16le'), /UTF-16/],
  GBK: [Buffer.from('\xd3\xc3\xbb\xa7ID,\xd7\xca\xb2\xfa,\xca\xfd\xc1\xbf\n7,COIN,5\n', 'latin1'), /GBK/],
  'a workbook': [Buffer.from('PK\x03\x04\x14\x00\x06\x00'), /workbook/],
  'no headings': [csv('7,COIN,5'), /user_id/],
  'a missing column': [csv('user_id,asset', '7,COIN'), /amount/],
  'two columns of amounts': [csv('user_id,asset,amount,amount', '7,COIN,5,6'), /amount/],
  'no rows': [rewardFile(), /no rows/],
  'an open quotation mark': [rewardFile('7,COIN,5', '"8,COIN,5', '9,COIN,5'), /line 3/],
};

function fileTests(site) {
  for (const [name, file] of Object.entries(SAME_AS_PLAIN)) {
    it(`is read with ${name}`, async () => {
      const app = await site.newApp();
      const grant = await preview(app, file);
      assertFields(grant, { errors: [], rows: 2, totals: [{ asset: 'COIN', amount: 1025 }] });
      assert.equal((await preview(app, PLAIN)).grant_id, grant.grant_id);
    });
  }

  it('has each bad line named, with its cause', async () => {
    const grant = await preview(await site.newApp(), rewardFile('7,COIN,5', '', ...Object.keys(BAD_LINES)));
    const causes = Object.values(BAD_LINES);
    assert.deepEqual(pluck(grant.errors, 'line'), range(4, causes.length));
    for (const [nth, cause] of causes.entries()) assert.match(grant.errors[nth].message, cause);
    assertFields(grant, { status: 'invalid', rows: 1, error_count: causes.length });
  });

  for (const [name, file] of Object.entries(AMBIGUOUS)) {
    it(`is not guessed at when an amount has ${name}`, async () => {
      assertFields(await preview(await site.newApp(), file), { status: 'invalid', rows: 0, error_count: 1 });
    });
  }

  for (const [name, [file, cause]] of Object.entries(UNREADABLE)) {
    it(`is refused for ${name}`, async () => {
      assert.match(await invalid(uploadGrant(await site.newApp(), file)), cause);
    });
  }

  it('has the columns that were not read named', async () => {
    const grant = await preview(await site.newApp(), csv('user_id,asset,amount,idol,', '7,COIN,5,3,'));
    assertFields(grant, { status: 'ready', ignored_columns: ['idol'] });
  });

  it('may not pay a scoped asset when a column that was not read could be its scope', async () => {
    const app = await site.newApp();
    const grant = await preview(app, csv('user_id,asset,amount,idol', '7,COIN,5,', '7,EXP,5,3'));
    assertFields(grant, { status: 'invalid', ignored_columns: ['idol'] });
    assert.deepEqual(pluck(grant.errors, 'line'), [3]);
    assert.match(grant.errors[0].message, /no column is headed scope/);
    for (const file of [rewardFile('7,EXP,5'), csv('user_id,asset,amount,scope,note', '7,EXP,5,3,late')]) {
      assertFields(await preview(app, file), { status: 'ready' });
    }
  });

  it('may not import users when a column that was not read could be their stage', async () => {
    const app = await site.newApp();
    assertFields(await preview(app, csv('user_id,step', '6,1'), USERS), { status: 'ready', ignored_columns: ['step'] });
    await ok(app.admin.post('tasks/stages', { stage: 1, name: 'Welcome', required_task_keys: ['tour'] }));
    assert.match(await invalid(uploadGrant(app, csv('user_id,step', '7,1'), USERS)), /no column is headed stage/);
    for (const file of [csv('user_id', '7'), csv('user_id,stage,note', '8,,new')]) {
      assertFields(await preview(app, file, USERS), { status: 'ready' });
    }
  });

  it('may not give a scope to an asset that has none', async () => {
    const { errors } = await preview(await site.newApp(), csv('user_id,asset,amount,scope', '7,COIN,5,3', '7,EXP,5,3'));
    assert.deepEqual(pluck(errors, 'line'), [2]);
    assert.match(errors[0].message, /scope/);
  });

  it('pays long ids to the last digit, and round ones when they are known to be exact', async () => {
    const app = await site.newApp();
    const [largest, odd, round] = [9223372036854775807n, 9007199254740993n, 123456789012345000n];
    await grantFile(app, rewardFile(`${largest},COIN,1`, `${odd},COIN,2`, `'${round},COIN,3`));
    await grantFile(app, rewardFile(`${round},COIN,4`), { exact_ids: true });
    assert.deepEqual(await Promise.all([largest, odd, round].map((user) => app.balance(user))), [1, 2, 7]);
  });

  it('tells ids that are round by chance from a column that was rounded', async () => {
    const app = await site.newApp();
    const fileOf = (step) =>
      rewardFile(...range(0, 2000).map((nth) => `${1234567890123450n + BigInt(nth * step)},COIN,1`));
    assertFields(await preview(app, fileOf(1)), { status: 'ready', rows: 2000 });
    const rounded = await preview(app, fileOf(10));
    assertFields(rounded, { status: 'invalid', error_count: 2000 });
    assert.equal(rounded.errors.length, 1000);
  });
}

suite("a grant's file", fileTests, ONLY_SQLITE);
