// A statement's lines, for its tables and its CSV file alike.
import { t } from '../../../shared/language';
import type { Int } from '../../../shared/numbers';
import type { Schema, Values } from '../../api/types';
import { type FieldRef, resolve } from '../../fields';
import { exportFile, exportList } from '../../lib/downloads';
import { listOf } from '../../lib/list';
import { dayText, lastDayText } from '../../lib/time';

type Statement = Schema<'Statement'>;
type AssetStatement = Schema<'AssetStatement'>;
type Line = Schema<'StatementLine'>;

const figure = <Key extends string>(key: Key, english: string, chinese: string) => ({ key, kind: 'number' as const, label: t(english, chinese) });
const sum = (lines: Line[], key: 'credited' | 'debited' | 'entry_count') => String(lines.reduce((total, line) => total + BigInt(line[key]), 0n));

const credited = figure('credited', 'Credited', '收入');
const debited = figure('debited', 'Debited', '支出');
const lineFields: FieldRef<Line>[] = ['biz_type', 'label', figure('entry_count', 'Entries', '笔数'), credited, debited];
const opening = figure('opening', 'Opening', '期初');
const closing = figure('closing', 'Closing', '期末');

const others = [
  figure('issued', 'Issued', '本期发行'),
  figure('retired', 'Spent', '本期消耗'),
  figure('opening_in_packets', 'In packets at the start', '期初红包中'),
  figure('closing_in_packets', 'In packets at the end', '期末红包中'),
  figure('undelivered_amount', 'Not delivered by the end', '期末未送达金额'),
  figure('undelivered_count', 'Payouts not delivered', '期末未送达笔数'),
];

export const lineColumns = resolve(lineFields);

export const headlines = resolve<AssetStatement>([
  opening,
  { ...credited, value: ({ movements }) => sum(movements, 'credited') },
  { ...debited, value: ({ movements }) => sum(movements, 'debited') },
  closing,
]);

/** Only coins go into packets, and only paid-out assets are delivered. */
function applies(key: string, { asset, paid_out }: AssetStatement) {
  return key.endsWith('in_packets') ? asset === 'COIN' : paid_out || !key.startsWith('undelivered');
}

export const footnotes = resolve<AssetStatement>(others.map((field) => ({ ...field, when: (asset) => applies(field.key, asset) })));

export function daysOf({ start_ms, end_ms, time_zone }: Statement) {
  return [dayText(start_ms, time_zone), lastDayText(end_ms, time_zone)];
}

export function exportStatement(statement: Statement) {
  const rowsOf = (sums: AssetStatement) => {
    const single = ({ key, label }: { key: keyof AssetStatement; label: string }) => ({ biz_type: label, amount: sums[key] as Int });
    return [single(opening), ...sums.movements, single(closing), ...others.map(single)].map((row) => ({ asset: sums.asset, ...row }));
  };
  const rows: Values[] = statement.assets.flatMap(rowsOf);
  const columns = ['asset', ...lineFields, 'amount'] as FieldRef<Values>[];
  return exportList(listOf(() => rows, { name: ['statement', ...daysOf(statement)].join('_'), columns }), {});
}

/** Of one asset, or of all. */
export function exportEntries(statement: Statement, asset?: string) {
  const { start_ms, end_ms, time_zone, assets } = statement;
  const lines = assets.filter((sums) => !asset || sums.asset === asset).flatMap(({ movements }) => movements);
  const name = ['entries', asset, ...daysOf(statement)].filter(Boolean).join('_');
  return exportFile(name, '/wallet/entries.csv', { start_ms, end_ms, time_zone, asset }, Number(sum(lines, 'entry_count')));
}
