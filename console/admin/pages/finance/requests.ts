// The call that an approval holds, in the words of the form that made it.
import { t } from '../../../shared/language';
import { parseJson } from '../../../shared/numbers';
import type { Values } from '../../api/types';
import { type Field, type FieldRef, isBlank, resolve } from '../../fields';
import { catalogue } from '../../fields/catalogue';
import { textOf } from '../../fields/format';
import { batchTerms } from '../codes/batches';
import { rainTerms } from '../packets/house';
import { stageTerms, taskTerms } from '../tasks/definitions';

const ITEMS_IN_SUMMARY = 5;

export const operationNames: Record<string, string> = {
  Adjust: t('Adjust a balance', '调账'),
  CloseAccount: t('Close an account', '注销账号'),
  ReissuePayout: t('Reissue a payout', '补发'),
  CreateBatch: t('Make a code batch', '新建批次'),
  UpdateBatch: t('Change a code batch', '修改批次'),
  GenerateCodes: t('Generate codes', '生成礼包码'),
  RollBack: t('Roll back a batch', '回滚批次'),
  CreateDefinition: t('Add a task', '新建任务'),
  UpdateDefinition: t('Change a task', '修改任务'),
  CreateStage: t('Add a stage', '新建阶段'),
  UpdateStage: t('Change a stage', '修改阶段'),
  ResetTasks: t('Reset tasks', '重置任务'),
  SendHousePackets: t('Send house packets', '发官方红包'),
  SetBudget: t('Raise a budget', '调高预算'),
  DeleteBudget: t('Remove a budget', '删除预算'),
  RunGrant: t('Run a grant', '执行批量发放'),
};

/** In the order in which they read best. */
const references = [
  'name', 'user_id', 'batch_id', 'grant_id', 'task_key', 'stage', 'asset', 'scope', 'delta', 'source', 'period', 'limit', 'scheme', 'count', 'rewards',
  { key: 'budget_id', kind: 'reference', label: t('Budget', '预算 ID') },
  { key: 'payout_id', kind: 'reference', label: t('Payout', '发放 ID') },
  { key: 'definition_id', kind: 'id', label: t('Task', '任务 ID') },
  { key: 'length', kind: 'number', label: t('Code length', '码长度') },
  { key: 'draft', kind: 'switch', label: t('Draft', '草稿') },
  ...rainTerms, ...batchTerms, ...taskTerms, ...stageTerms, ...Object.keys(catalogue),
] as FieldRef<Values>[];
const known = resolve(references).filter(({ key }, index, all) => all.findIndex((field) => field.key === key) === index);

/** A field that the console has no name for still shows: the approver must see all that they approve. */
const unknown = (key: string): Field => ({ key, kind: 'text', label: key, value: (row) => JSON.stringify(row[key]) });

/** The fields that the request sets, and their values. */
export function requestFacts(json: string) {
  const row = parseJson(json) as Values;
  const keys = Object.keys(row).filter((key) => row[key] && !isBlank(row[key]) && key !== 'command_id');
  const named = known.filter(({ key }) => keys.includes(key)).map((field) => ({ ...field, when: undefined }));
  return { row, fields: [...named, ...keys.filter((key) => !named.some((field) => field.key === key)).map(unknown)] };
}

export function requestSummary(json: string) {
  const { fields, row } = requestFacts(json);
  return fields.map((field) => {
    const value = field.value?.(row) ?? row[field.key];
    const isLong = Array.isArray(value) && value.length > ITEMS_IN_SUMMARY;
    const text = isLong ? `${textOf(field, value.slice(0, ITEMS_IN_SUMMARY))} … (${value.length})` : textOf(field, value);
    return t(`${field.label}: ${text}`, `${field.label}：${text}`);
  });
}
