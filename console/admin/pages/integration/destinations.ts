import { t } from '../../../shared/language';
import type { Schema } from '../../api/types';
import { type FieldRef, required } from '../../fields';
import { limit } from '../../fields/catalogue';
import { EDIT, removal, shownOnce } from '../../lib/actions';
import { openForm } from '../../lib/form';
import { type Action, type List, defineList } from '../../lib/list';

export type Destination = Schema<'Destination'>;

const only = (...kinds: string[]) => ({ when: ({ kind }: { kind?: string }) => kinds.includes(kind ?? '') });
const standard = { none: t('Default', '默认') };
const im = only('tencent_im');

export const destinationTerms = [
  required('name'),
  { key: 'url', hint: 'https://…, nats://HOST:PORT, tls://…, grpc://…, grpcs://…' },
  {
    key: 'event_types', kind: 'texts', label: t('Event types', '事件类型'), none: t('All', '全部'), ...only('webhook', 'nats'),
    hint: t('Such as red_packet.*; “none” for payouts alone.', '例如 red_packet.*；只接收发放时填 none。'),
  },
  { key: 'payout_assets', kind: 'texts', label: t('Assets that it pays out', '负责发放的资产'), ...only('webhook', 'grpc') },
  { key: 'sdk_app_id', kind: 'id', required: true, label: 'SDKAppID', ...im },
  { key: 'identifier', kind: 'text', label: t('Admin account', '管理员账号'), none: 'administrator', ...im },
  { key: 'group_pattern', kind: 'text', label: t('Group of a region', '区域群组模板'), hint: t('With {region_id} in it.', '需包含 {region_id}。'), ...im },
  { key: 'region_groups', kind: 'regionGroups', label: t('Groups of single regions', '指定区域的群组'), ...im },
  { key: 'subject_prefix', kind: 'text', label: t('Subject prefix', '主题前缀'), none: 'laisee', ...only('nats') },
  { key: 'method', kind: 'text', required: true, label: t('Method', '方法'), hint: '/package.Service/Method', ...only('grpc') },
  { key: 'service_group', kind: 'text', label: t('Dubbo group', 'Dubbo 分组'), ...only('grpc') },
  { key: 'service_version', kind: 'text', label: t('Dubbo version', 'Dubbo 版本'), ...only('grpc') },
  { key: 'retry_seconds', kind: 'numbers', min: 1, label: t('Waits between tries, in seconds', '重试间隔（秒）'), ...standard },
  { key: 'timeout_seconds', kind: 'number', label: t('Timeout, in seconds', '超时（秒）'), ...standard },
  { key: 'max_per_second', ...limit, label: t('Messages a second', '每秒消息上限') },
] as const satisfies FieldRef<Destination>[];

const secret = {
  key: 'secret', kind: 'password', label: t('Secret', '密钥'), ...only('tencent_im', 'nats', 'grpc'),
  hint: t('The IM key, a token, or USER:PASSWORD. Empty changes nothing.', 'IM 密钥、令牌或 用户名:密码。留空则不修改。'),
} as const;

export const state: FieldRef<Destination> = { key: 'state', kind: 'choice', label: t('Status', '状态'), value: ({ paused }) => (paused ? 'paused' : 'enabled') };

const edit: Action<Destination> = {
  label: EDIT,
  right: 'own',
  run: (destination) => openForm('put', '/destinations/{destination_id}', {
    title: `${EDIT} ${destination.name}`,
    fixed: { destination_id: destination.destination_id },
    initial: destination,
    fields: [...destinationTerms, secret],
  }),
};

const test: Action<Destination> = {
  label: t('Send a test', '发送测试'),
  right: 'campaigns',
  when: ({ kind }) => kind !== 'grpc',
  run: ({ destination_id, kind }) => openForm('post', '/destinations/{destination_id}/test', {
    title: test.label,
    intro: t('If the test event fails, it shows among the failures.', '测试事件若发送失败，会出现在失败列表中。'),
    confirm: t('Send', '发送'),
    fixed: { destination_id },
    fields: kind === 'tencent_im' ? [required('region_id')] : [],
  }),
};

function pauser(label: string, paused: boolean): Action<Destination> {
  return {
    label,
    right: 'own',
    when: (destination) => destination.paused !== paused,
    run: ({ destination_id }) => openForm('put', '/destinations/{destination_id}', {
      title: label,
      intro: t('While it is paused, events and payouts wait.', '暂停期间，事件和发放会排队等待。'),
      confirm: label,
      fixed: { destination_id, paused },
    }),
  };
}

const rotate: Action<Destination> = {
  label: t('New secret', '更换密钥'),
  right: 'own',
  ...only('webhook'),
  run: ({ destination_id }) => openForm('post', '/destinations/{destination_id}/rotate-secret', {
    title: rotate.label,
    intro: t('The old secret also signs for 24 hours.', '旧密钥会继续签名 24 小时。'),
    confirm: rotate.label,
    fixed: { destination_id },
    outcome: ({ destination }) => shownOnce(destination?.secret),
  }),
};

export const destinationActions = [edit, test, pauser(t('Pause', '暂停'), true), pauser(t('Resume', '恢复'), false), rotate];

const newDestination = t('New destination', '新建推送目标');

export const destinations = defineList('/destinations', {
  empty: t('No destinations yet. Add one to get events and payouts.', '还没有推送目标，添加后即可接收事件和发放。'),
  columns: [
    {
      key: 'name',
      value: ({ name, destination_id }) => name || destination_id,
      link: (_, { destination_id }) => `/integration/destinations/${destination_id}`,
    },
    'kind', 'url', state, 'lag', 'failure_count',
  ],
  actions: [{
    label: newDestination,
    right: 'own',
    run: () => openForm('post', '/destinations', {
      title: newDestination,
      initial: { kind: 'webhook' },
      fields: [{ ...required('kind'), options: ['webhook', 'tencent_im', 'nats', 'grpc'] }, ...destinationTerms, secret],
      outcome: ({ destination }) => shownOnce(destination?.secret),
    }),
  }],
  rowActions: [edit, removal('/destinations/{destination_id}', 'own', t('It gets nothing more, not even what is waiting.', '它将不再收到任何推送，包括积压的事件。'))],
});

export function failuresOf(destination_id: string): List {
  const replay = (title: string, event_id?: string) => openForm('post', '/destinations/{destination_id}/replay', {
    title,
    intro: t('Each event keeps its id, so that the receiver can drop repeats.', '事件 ID 保持不变，接收方可据此去重。'),
    confirm: title,
    fixed: { destination_id, event_id },
  });
  const [retry, retryAll] = [t('Retry', '重试'), t('Retry all', '全部重试')];
  return defineList('/destinations/{destination_id}/failures', {
    empty: t('Nothing has failed.', '没有失败的推送。'),
    columns: [
      { key: 'event_id', kind: 'reference', label: t('Event', '事件 ID'), value: ({ event }) => event?.event_id },
      { key: 'event_type', kind: 'text', label: t('Type', '类型'), value: ({ event }) => event?.event_type },
      'status', 'attempts', 'reason',
      { key: 'last_attempt_at_ms', kind: 'time', label: t('Last try', '上次尝试') },
      { key: 'next_attempt_at_ms', kind: 'time', label: t('Next try', '下次尝试') },
    ],
    actions: [{ label: retryAll, right: 'campaigns', run: () => replay(retryAll) }],
    rowActions: [{ label: retry, right: 'campaigns', run: ({ event }) => replay(retry, event?.event_id) }],
  });
}
