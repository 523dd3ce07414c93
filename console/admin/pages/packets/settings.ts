import { t } from '../../../shared/language';
import { api } from '../../api/client';
import { limit } from '../../fields/catalogue';
import { defineSettings } from '../../lib/settings';

const off = t('Off', '关闭');
const claimCap = { ...limit, hint: t('In a UTC day, lottery entries included.', '按 UTC 日计算，含参与抽奖。') };
const tiers = { kind: 'numbers', min: 1 } as const;

function repeats(numbers: unknown[] = []) {
  return new Set(numbers.map(Number)).size < numbers.length ? t('Remove the repeated tier.', '请删除重复的档位。') : undefined;
}

export const packetSettings = defineSettings('/activity/red-packets/config', {
  right: 'campaigns',
  fetch: async () => (await api.get('/activity/red-packets/config')).config!,
  fields: [
    {
      key: 'enabled', kind: 'switch', label: t('Enabled', '是否启用'),
      hint: t('Off stops sending only. Claims and refunds go on.', '关闭后仅停止发送，领取和退款照常。'),
    },
    {
      key: 'daily_send_limit', kind: 'number', required: true, label: t('Packets per player per day', '每人每日最多发送次数'),
      hint: t('In a UTC day. 0 forbids sending.', '按 UTC 日计算，0 表示禁止发送。'),
    },
    { key: 'daily_claim_limit', ...claimCap, label: t('Claims per player per day', '每人每日最多领取次数') },
    { key: 'daily_device_claim_limit', ...claimCap, label: t('Claims per device per day', '每设备每日最多领取次数') },
    { key: 'amount_tiers', ...tiers, label: t('Amount tiers, in coins', '红包金额档位（金币）'), check: (form) => repeats(form.amount_tiers) },
    { key: 'count_tiers', ...tiers, label: t('Share count tiers', '红包数量档位'), check: (form) => repeats(form.count_tiers) },
    {
      key: 'delayed_open_seconds', kind: 'number', required: true, label: t('Delay, in seconds', '延迟红包秒数'),
      hint: t('With 0, a delayed packet opens at once.', '0 表示延迟红包立即可抢。'),
    },
    {
      key: 'expire_seconds', kind: 'number', required: true, min: 1, label: t('Expiry, in seconds', '红包过期秒数'),
      hint: t('From sending. What is left is then refunded.', '从发出时算起，到期退回剩余金额。'),
      check: (form) => (Number(form.expire_seconds) > Number(form.delayed_open_seconds)
        ? undefined
        : t('Make it longer than the delay.', '必须大于延迟秒数。')),
    },
    {
      key: 'custom_max_amount', kind: 'number', none: off, label: t('Largest custom amount', '自定义金额上限'),
      hint: t('Allows any amount up to this, besides the tiers.', '除档位外，允许不超过此值的任意金额。'),
    },
    {
      key: 'custom_max_count', kind: 'number', none: off, label: t('Largest custom share count', '自定义数量上限'),
      hint: t('Allows any count up to this, besides the tiers.', '除档位外，允许不超过此值的任意数量。'),
    },
    { key: 'lottery_seconds', kind: 'number', none: off, label: t('Lottery entry time, in seconds', '抽奖红包报名秒数') },
    { key: 'banner_min_amount', kind: 'number', label: t('Least amount for a banner', '区域飘屏最低金额') },
    { key: 'forbid_self_claim', kind: 'switch', label: t('Senders cannot claim their own', '禁止领取自己的红包') },
    { key: 'show_all_amounts', kind: 'switch', label: t('Everyone sees every claim', '所有人可见领取金额') },
    {
      key: 'default_region_id', kind: 'id', none: off, label: t('Default region', '默认区域'),
      hint: t('Rooms that are not registered count as open rooms here.', '未登记的房间视为该区域的公开房间。'),
    },
  ],
  facts: [{ key: 'updated_at_ms', kind: 'time', label: t('Last changed', '最近修改') }],
});
