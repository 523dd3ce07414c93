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

function rewardsProblem({ min = 1 }: Field, rewards: Values[]) {
  const whole = rewards.every(({ asset, amount }) => asset && /^\d+$/.test(String(amount)) && Number(amount) >= min);
  return whole ? undefined : t(`Give each row an asset, and a whole amount from ${min} up.`, `每行都需选择资产，并填写不小于 ${min} 的整数。`);
}

function kindProblem(field: Field, value: unknown) {
  if (field.kind === 'rewards') return rewardsProblem(field, value as Values[]);
  if (field.kind === 'ladder') return rewardsProblem(field, (value as { rewards: Values[] }[]).flatMap(({ rewards }) => rewards));
  const numbers = WHOLE.includes(field.kind) ? [value].flat() : [];
  return numbers.map((number) => numberProblem(field, number)).find(Boolean);
}

function problemWith(field: Field, values: Values) {
  const value = values[field.key];
  if (isBlank(value)) return field.required ? t('Fill this in.', '请填写此项。') : undefined;
  return kindProblem(field, value) ?? field.check?.(values);
}

export function problemsWith(fields: Field[], values: Values) {
  const problems = fields.map((field) => [field.key, problemWith(field, values)]).filter(([, problem]) => problem);
  return Object.fromEntries(problems) as Record<string, string>;
}
