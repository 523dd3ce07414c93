// Moving in, closing an account and closing the month. Each test builds on the ones before it.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { assertFields, command, ok, unauthenticated } from '../support/index.mjs';
import { claim, configure } from '../support/packets.mjs';
import { DAY_MS, Fan, addStage } from '../support/tasks.mjs';
import { MARKUP, button, shows, withConsole } from './browser.mjs';

const LARGE_ID = '9223372036854775807';
const BALANCES = `\uFEFFUser ID,Asset,Amount\r\n7,COIN,"1,500"\r\n8,COIN,200\r\n${LARGE_ID},COIN,30\r\n`;

const dayFromNow = (days) => new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10);

describe('the books', () => {
  let site, app, operator, page;
  withConsole((opened) => {
    ({ site, app, operator, page } = opened);
    return operator.setUp();
  });

  async function upload(links, text, values) {
    await operator.go(...links);
    await operator.open('Upload a file', values);
    await operator.attach(text);
    await operator.confirm('Preview');
  }

  const uploadGrant = (text, values) => upload(['Finance', 'Grants'], text, values);

  async function run(...total) {
    await operator.open('Run', {});
    await operator.total(...total);
    await operator.confirm('Run');
  }

  it('says why a file cannot be read', async () => {
    await operator.go('Finance', 'Grants');
    await operator.open('Upload a file', { Name: 'Wide' });
    await operator.attach(Buffer.from(BALANCES, 'utf16le'));
    await operator.attempt('Preview', 'UTF-16');
    await operator.confirm('Cancel');
  });

  it('names each bad line, offers no run, and discards the file', async () => {
    await uploadGrant('user_id,asset,amount,note\n7,COIN,10,a\n9.22337E+18,COIN,10,b\n8,GOLD,10,c\n', { Name: 'Mangled' });
    await shows(operator.card('Mangled'), 'Has bad lines', 'Good rows 1', 'Bad lines 2', 'not read: note');
    await shows(operator.row('GOLD').getByRole('cell').first(), '4');
    assert.deepEqual((await operator.download('Export CSV')).slice(1).map((line) => line.split(',')[0]), ['3', '4']);
    assert.deepEqual(await operator.card('Mangled').getByRole('button').allInnerTexts(), ['Discard']);
    await operator.submit('Discard', {}, { confirm: 'Discard' });
    await shows(operator.card('Grants'), 'No grants yet.');
  });

  it('previews a file, and pays it once its total is seen', async () => {
    await uploadGrant(BALANCES, { Name: MARKUP, Label: '期初 & more' });
    await shows(operator.card(MARKUP), 'Ready to run', 'Good rows 3', 'Total 1,730 COIN');
    assert.equal(await app.balance(7), 0);
    await run('Pays 1,730 COIN over 3 rows.');
    await shows(operator.card(MARKUP), 'Done', 'Paid 1,730 COIN');
    assert.equal(await app.balance(LARGE_ID), 30);
  });

  it('says that the same file was sent before', async () => {
    await uploadGrant(BALANCES, { Name: 'By accident' });
    await shows(operator.card(MARKUP), 'These rows were sent before', 'Done');
    assert.equal(await button(page, 'Run').count(), 0);
  });

  it('closes an account once its id is typed', async () => {
    await page.goto('/admin/users/8');
    await shows(operator.row('Grant'), '+200', '期初 & more');
    await operator.open('Close the account', { Reason: 'asked to be forgotten', 'Type 8 to confirm': 7 });
    await operator.attempt('Show the total', 'That is not the same.');
    await operator.fill({ 'Type 8 to confirm': 8 });
    await operator.total('Retires 200 COIN.');
    await operator.confirm('Close it for good');
    await shows(operator.card('User 8'), 'Closed', 'have been erased', 'COIN 0');
    await shows(operator.row('Account closed'), '-200');
    assert.equal(await operator.card('User 8').getByRole('button').count(), 0);
    await unauthenticated(app.player(8).get('wallet'));
  });

  it('pays the file again on purpose, and lists the row that it skipped', async () => {
    await uploadGrant(BALANCES, { Name: 'Again', 'Repeat key': 'second month' });
    await run('1,730 COIN');
    await shows(operator.card('Again'), 'Done', 'Paid 1,530 COIN', 'Rows skipped 1');
    await shows(operator.card('Skipped rows'), '3', 'closed');
    assert.equal(await app.balance(7), 3000);
  });

  it('imports users at their stage, and pays nothing', async () => {
    await addStage(app, 1, ['hello']);
    await addStage(app, 2, ['follow']);
    await upload(['Integration', 'User imports'], 'user_id,star_id,stage\n21,1,2\n22,1,completed\n', { Name: 'Existing users' });
    await run('Imports 2 rows, and pays nothing.');
    await shows(operator.card('Existing users'), 'Done', 'Rows done 2');
    await operator.go('User imports');
    await shows(operator.card('User imports'), '1 in all');
    const fan = new Fan(app, 21, 1);
    assertFields(await fan.onboarding(), { current_stage: 2 });
    assert.equal(await fan.crystals(), 0);
  });

  it('reads a statement of some days, whose closing is the next opening', async () => {
    await operator.go('Finance', 'Statements');
    await operator.fill({ Period: 'Days' }, page.getByRole('search'));
    await operator.pick('In the zone', 'Asia/Tokyo', page.getByRole('search'));
    await operator.search({ 'First day': dayFromNow(-2), 'Last day': dayFromNow(2) });
    await shows(operator.card('Statement'), `From ${dayFromNow(-2)} to ${dayFromNow(2)}, in Asia/Tokyo.`);
    await shows(operator.card('COIN'), 'Opening 0 Credited 3,260 Debited 200 Closing 3,060', 'Grant 期初 & more 3 1,730 0');

    const entries = (await operator.download('Export all entries')).slice(1);
    assert.equal(entries.length, 6);
    assert.match(entries.find((line) => line.includes(LARGE_ID)), /^[^,]+\+09:00,/);
    assert.ok((await operator.download('Export the statement')).includes('COIN,Closing,,,,,3060'));

    await operator.search({ Period: 'A month', Month: dayFromNow(40).slice(0, 7) });
    await shows(operator.card('COIN'), 'Opening 3,060', 'Nothing moved');
  });

  it('shows a prepaid packet, and its claim as a payout that is not delivered', async () => {
    const own = await site.newApp();
    await ok(own.admin.put('assets/COIN', { paid_out: true }));
    await configure(own, { enabled: true, daily_send_limit: 1, amount_tiers: [900], count_tiers: [3], default_region_id: 86 });
    const terms = { packet_type: 'normal', total_amount: 900, packet_count: 3, split: 'equal', prepaid: true };
    const { packet } = await ok(own.backendFor(1).post('rooms/lobby/red-packets', command(terms)));
    await ok(claim(own.player(2), packet));

    await page.goto('/admin/integration/apps');
    await Promise.all([page.waitForEvent('load'), button(page, 'Switch to it').click()]);
    await operator.go('Red packets', packet.packet_id);
    await shows(operator.card('Packet'), 'Paid by Prepaid');
    await operator.go('Finance', 'Statements');
    await shows(operator.card('COIN'), 'In packets at the end 600', 'Not delivered by the end 300');
  });
});
