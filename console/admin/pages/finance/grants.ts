// Files of rewards, and files of existing users. The API calls both grants.
import { t } from '../../../shared/language';
import { commandId, grouped } from '../../../shared/numbers';
import type { Request, Schema } from '../../api/types';
import { type FieldRef, required } from '../../fields';
import { created } from '../../fields/catalogue';
import { rewardsText } from '../../fields/format';
import { openForm } from '../../lib/form';
import { type Action, type List, defineList } from '../../lib/list';
import { router } from '../../lib/router';

export type Grant = Schema<'Grant'>;
type Kind = 'rewards' | 'users';

export const pays = ({ kind }: { kind?: string }) => kind !== 'users';
export const isRunning = ({ status }: Grant) => status === 'running';
export const hasRun = (grant: Grant) => isRunning(grant) || grant.status === 'done';
const listPath = (grant: Grant) => (pays(grant) ? '/finance/grants' : '/integration/imports');
const pagePath = (grant: Grant) => `${listPath(grant)}/${grant.grant_id}`;

export const status = { key: 'status', words: { invalid: t('Has bad lines', '有错误行') } } as const;
export const rows = { key: 'rows', kind: 'number', label: t('Good rows', '有效行数') } as const;
export const skipped = { key: 'skipped_count', kind: 'number', label: t('Rows skipped', '跳过行数') } as const;
export const totals = { key: 'totals', kind: 'rewards', label: t('Total', '总额') } as const;
export const progress = {
  key: 'progress', kind: 'progress', label: t('Rows done', '已处理行数'), value: (grant: Grant) => (hasRun(grant) ? [grant.processed_rows, grant.rows] : undefined),
} as const;

const uploadFields: FieldRef<Request<'post', '/grants'>>[] = [
  { ...required('file'), hint: t('CSV in UTF-8, up to 64 MiB.', 'UTF-8 编码的 CSV，最大 64 MiB。') },
  required('name'),
  { key: 'label', when: pays, hint: t('Players see it on the entry, and statements sum by it.', '玩家可在流水中看到，账单按标签汇总。') },
  { key: 'reason', when: pays, hint: t('Players do not see it.', '玩家不可见。') },
  {
    key: 'repeat_key', kind: 'text', label: t('Repeat key', '重复发放标识'), when: pays,
    hint: t('The same rows are paid once. To pay them again on purpose, give a new text, such as the date.', '相同内容只发放一次。如确需再次发放，请填写一个新标识，如日期。'),
  },
  {
    key: 'exact_ids', kind: 'switch', label: t('Long ids that end in zeros are right', '以 0 结尾的长 ID 确认无误'),
    hint: t('A spreadsheet turns digits after the 15th into zeros, so such ids are otherwise bad lines.', '表格软件会把第 15 位之后的数字变成 0，因此这类 ID 默认视为错误。'),
  },
];

function filesOf(kind: Kind, texts: { empty: string; intro: string }): List {
  const label = t('Upload a file', '上传文件');
  const upload = () => openForm('post', '/grants', {
    title: label,
    intro: texts.intro,
    confirm: t('Preview', '预览'),
    success: t('The file has been read.', '文件已读取。'),
    fixed: { kind },
    initial: { kind },
    fields: uploadFields,
    done: ({ grant, sent_before }) => router.push({ path: pagePath(grant!), query: sent_before ? { sent_before: 1 } : {} }),
  });
  const list = defineList('/grants', {
    empty: texts.empty,
    actions: [{ label, right: 'finance', run: upload }],
    columns: [
      { key: 'name', value: (grant) => grant.name || grant.grant_id, link: (_, grant) => pagePath(grant) },
      status, rows, ...(pays({ kind }) ? [totals] : []), progress, { ...skipped, label: t('Skipped', '跳过行数') }, created,
    ],
    pollWhile: isRunning,
  });
  return { ...list, fetchPage: (query) => list.fetchPage({ ...query, kind }) };
}

export const grants = filesOf('rewards', {
  empty: t('No grants yet. Upload a file to pay compensation or opening balances.', '还没有批量发放。上传文件即可发放补偿或期初余额。'),
  intro: t(
    'Head the columns user_id, asset, amount and, for a star’s balance, scope. Nothing is paid until you have seen the preview.',
    '表头为 user_id、asset、amount，按明星分账的资产另加 scope。上传后先预览，不会立即发放。',
  ),
});

export const userImports = filesOf('users', {
  empty: t('No imports yet. Upload your existing users, so that nobody earns a stage twice.', '还没有导入记录。导入现有用户后，他们不会重复领取引导奖励。'),
  intro: t(
    'Head the columns user_id and, if you have them, star_id and stage: the one that the user is at, or “completed”. Nothing is paid.',
    '表头为 user_id，可选 star_id 和 stage（用户当前所在阶段，或 completed）。导入不会发放奖励。',
  ),
});

const run: Action<Grant> = {
  label: t('Run', '执行'),
  right: 'finance',
  when: (grant) => grant.status === 'ready',
  run(grant) {
    const [count, total] = [grouped(grant.rows), rewardsText(grant.totals)];
    openForm('post', '/grants/{grant_id}/run', {
      title: `${run.label} ${grant.name}`,
      intro: t('Once started, it cannot be stopped or undone.', '开始后无法中止或撤销。'),
      confirm: run.label,
      success: t('Started.', '已开始执行。'),
      fixed: { grant_id: grant.grant_id, command_id: commandId() },
      cost: () => (pays(grant)
        ? t(`Pays ${total} over ${count} rows.`, `共 ${count} 行，将发放 ${total}。`)
        : t(`Imports ${count} rows, and pays nothing.`, `将导入 ${count} 行，不发放任何奖励。`)),
    });
  },
};

const discard: Action<Grant> = {
  label: t('Discard', '丢弃'),
  right: 'finance',
  danger: true,
  when: (grant) => !hasRun(grant),
  run: (grant) => openForm('delete', '/grants/{grant_id}', {
    title: `${discard.label} ${grant.name}`,
    intro: t('It has not been run. The file can be uploaded again.', '该文件尚未执行，之后可以重新上传。'),
    confirm: discard.label,
    danger: true,
    fixed: { grant_id: grant.grant_id },
    done: () => router.replace(listPath(grant)),
  }),
};

export const grantActions = [run, discard];
