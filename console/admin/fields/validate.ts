// Catches slips in the operator's language. The server has the last word.
import { t } from '../../shared/language';
import type { Values } from '../api/types';
import { type Field, type Kind, isBlank } from '.';

const WHOLE: Kind[] = ['id', 'ids', 'number', 'numbers', 'delta'];

function numberProblem({ kind, min }: Field, value: unknown) {
  if (!/^-?\d+$/.test(String(value))) return t('Use a whole number, in digits only.', '请只用数字填写整数。');
  const least = min ?? (kind === 'delta' ? -Infinity : 0);
  return Number(value) < least ? t(`Use ${least} or more.`, `不能小于 ${least}。`) : undefined;
}

function rewardsProblem(rewards: Values[]) {
  const whole = rewards.every(({ asset, amount }) => asset && /^[1-9]\d*$/.test(String(amount)));
  return whole ? undefined : t('Give each row an asset, and a whole amount from 1 up.', '每行都需选择资产，并填写正整数数量。');
}

function problemWith(field: Field, values: Values) {
  const value = values[field.key];
  if (isBlank(value)) return field.required ? t('Fill this in.', '请填写此项。') : undefined;
  if (field.kind === 'rewards') return rewardsProblem(value as Values[]);
  const numbers = WHOLE.includes(field.kind) ? [value].flat() : [];
  return numbers.map((number) => numberProblem(field, number)).find(Boolean) ?? field.check?.(values);
}

export function problemsWith(fields: Field[], values: Values) {
  const problems = fields.map((field) => [field.key, problemWith(field, values)]).filter(([, problem]) => problem);
  return Object.fromEntries(problems) as Record<string, string>;
}
