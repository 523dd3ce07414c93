// The API's statuses, types and other fixed values, in words.
import { t } from '../../shared/language';

type Tone = 'success' | 'warning' | 'danger' | 'info';

const statuses: Record<string, [string, Tone]> = {
  active: [t('Active', '进行中'), 'success'],
  cancelled: [t('Cancelled', '已取消'), 'info'],
  claimable: [t('Claimable', '待领取'), 'warning'],
  claimed: [t('Claimed', '已领取'), 'success'],
  completed: [t('Completed', '已完成'), 'success'],
  delivered: [t('Delivered', '已送达'), 'success'],
  disabled: [t('Disabled', '已停用'), 'danger'],
  done: [t('Done', '已完成'), 'success'],
  draft: [t('Draft', '草稿'), 'info'],
  enabled: [t('Active', '已启用'), 'success'],
  expired: [t('Expired', '已过期'), 'warning'],
  failed: [t('Failed', '失败'), 'danger'],
  finished: [t('Finished', '已抢完'), 'info'],
  generated: [t('Generated', '已生成'), 'success'],
  generating: [t('Generating', '生成中'), 'warning'],
  in_progress: [t('In progress', '进行中'), 'warning'],
  invalid: [t('Invalid', '已失效'), 'danger'],
  passed: [t('Passed', '通过'), 'success'],
  paused: [t('Paused', '已暂停'), 'warning'],
  pending: [t('Pending', '待完成'), 'info'],
  refunded: [t('Refunded', '已退款'), 'info'],
  retrying: [t('Retrying', '重试中'), 'warning'],
  running: [t('Running', '进行中'), 'warning'],
  unknown: [t('Unknown', '结果未知'), 'danger'],
  unused: [t('Unused', '未使用'), 'success'],
  used: [t('Used', '已使用'), 'info'],
  waiting_open: [t('Not open yet', '待开抢'), 'warning'],
};

const words: Record<string, string> = {
  normal: t('Normal', '普通'),
  delayed: t('Delayed', '延迟'),
  lottery: t('Lottery', '抽奖'),
  lucky: t('Lucky', '拼手气'),
  equal: t('Equal', '均分'),
  random: t('Random', '随机'),

  encoded: t('Encoded', '编码式'),
  sequence: t('Sequence', '自增混淆'),
  shared: t('Shared', '通用码'),
  imported: t('Imported', '导入'),
  account: t('Account', '账号'),
  device: t('Device', '设备'),
  address: t('Address', 'IP 地址'),
  device_accounts: t('Many accounts on a device', '同设备多账号'),
  address_redemptions: t('Many redemptions from an address', '同 IP 大量兑换'),
  batch_surge: t('Surge on a batch', '批次兑换突增'),
  destination_paused: t('Destination paused', '推送目标已暂停'),
  events_dropped: t('Events dropped', '事件已丢弃'),

  daily: t('Daily', '每日'),
  weekly: t('Weekly', '每周'),
  monthly: t('Monthly', '每月'),
  onboarding: t('Onboarding', '引导'),
  manual: t('Manual', '手动'),
  client: t('Client', '客户端'),
  server: t('Backend', '服务端'),
  last_7: t('Last 7 days', '近 7 天'),
  last_30: t('Last 30 days', '近 30 天'),
  custom: t('Custom', '自定义'),

  credit: t('Credit', '入账'),
  debit: t('Debit', '扣款'),
  transfer: t('Transfer', '转账'),
  reversal: t('Reversal', '冲正'),
  adjustment: t('Adjustment', '调账'),
  red_packet_create: t('Packet sent', '发红包'),
  red_packet_claim: t('Packet claimed', '抢红包'),
  red_packet_refund: t('Packet refunded', '红包退款'),
  gift_code_redeem: t('Code redeemed', '兑换礼包码'),
  gift_code_rollback: t('Code rolled back', '礼包码回滚'),
  task_reward: t('Task reward', '任务奖励'),
  exhibition_revenue: t('Revenue', '展示收益'),

  webhook: 'Webhook',
  tencent_im: t('Tencent IM', '腾讯云 IM'),
  nats: 'NATS',
  grpc: 'gRPC',

  viewer: t('Viewer', '只读'),
  operator: t('Operator', '运营'),
  finance: t('Finance', '财务'),
  owner: t('Owner', '所有者'),
};

export const wordFor = (value: string) => statuses[value]?.[0] ?? words[value] ?? value;
export const toneOf = (value: string): Tone | undefined => statuses[value]?.[1];
