import { t } from '../../../shared/language';
import { commandId } from '../../../shared/numbers';
import type { Request, Schema } from '../../api/types';
import { required } from '../../fields';
import { wordFor } from '../../fields/words';
import { EDIT, removal } from '../../lib/actions';
import { openForm } from '../../lib/form';
import { defineListFrom } from '../../lib/list';
import { zone } from '../../lib/time';

const isDaily = ({ period }: { period: string }) => period === 'daily';
const keyOf = ({ asset, source, period }: Schema<'Budget'>) => ({ asset, source, period }) as Partial<Request<'post', '/budgets'>>;
const named = (budget: Schema<'Budget'>) => ({ ...budget, name: [budget.asset, wordFor(budget.source), wordFor(budget.period)].join(' · ') });

const newBudget = t('New budget', '新建预算');
const limit = { ...required('limit'), hint: t('0 stops the source. There is an alert at 80%.', '0 表示停止发放。用到 80% 时会告警。') };
const dayTurns = { key: 'time_zone', label: t('Starts again at midnight in', '按此时区零点重置') } as const;

export const budgets = defineListFrom('/budgets', ({ items }) => items.map(named))({
  empty: t('No budgets, so nothing caps what a mistyped reward can cost.', '还没有预算，奖励一旦填错，损失没有上限。'),
  columns: [
    'asset', 'source', 'period',
    { key: 'used', kind: 'usage', label: t('Used', '已用'), value: (budget) => [budget.spent, budget.limit] },
    'limit', 'remaining', { ...dayTurns, value: (budget) => (isDaily(budget) ? budget.time_zone || 'UTC' : '') },
  ],
  actions: [{
    label: newBudget,
    right: 'finance',
    run: () => openForm('post', '/budgets', {
      title: newBudget,
      intro: t('It counts from now. If there is one for this asset, source and period, its limit changes.', '从现在起计算。若相同资产、来源和周期的预算已存在，则修改其上限。'),
      fixed: { command_id: commandId() },
      initial: { asset: 'COIN', period: 'daily', time_zone: zone },
      fields: [
        required('asset'), required('source'), { ...required('period'), options: ['daily', 'total'] }, limit,
        { ...dayTurns, required: true, when: isDaily, hint: t('It cannot change.', '创建后不可修改。') },
      ],
    }),
  }],
  rowActions: [
    {
      label: EDIT,
      right: 'finance',
      run: (budget) => openForm('post', '/budgets', {
        title: `${EDIT} ${budget.name}`,
        intro: t('What has been used still counts.', '已用额度继续计入。'),
        fixed: { ...keyOf(budget), command_id: commandId() },
        initial: budget,
        fields: [limit],
      }),
    },
    removal('/budgets/{budget_id}', 'finance', t('The cap ends, and what has been used is forgotten.', '该上限将被取消，已用额度不再保留。')),
  ],
});
