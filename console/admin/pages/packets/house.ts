import { t } from '../../../shared/language';
import { type Int, commandId, grouped } from '../../../shared/numbers';
import type { Request, Schema } from '../../api/types';
import { type FieldRef, required } from '../../fields';
import { rainLink } from '../../fields/catalogue';
import { rewardsText } from '../../fields/format';
import { openForm } from '../../lib/form';
import { type Action, defineList } from '../../lib/list';
import { router } from '../../lib/router';
import { timeText, zone } from '../../lib/time';

export type Rain = Schema<'Rain'>;

export const coinsEach = { key: 'total_amount', label: t('Coins per room', '每房间金额') } as const;
export const sharesEach = { key: 'packet_count', label: t('Shares per room', '每房间个数') } as const;
const coins = (amount: Int, rooms: Int = 1) => rewardsText([{ asset: 'COIN', amount }], rooms);

export const rainTerms: FieldRef<Request<'post', '/house-packets'>>[] = [
  { key: 'room_ids', kind: 'rooms', required: true, label: t('Rooms', '房间'), hint: t('Each gets a packet of its own. Up to 1,000.', '每个房间各发一个红包，最多 1,000 个房间。') },
  { ...coinsEach, required: true, min: 1 },
  {
    ...sharesEach, required: true, min: 1,
    check: (form) => (Number(form.packet_count) > Number(form.total_amount) ? t('Each share needs a coin at least.', '每份至少 1 金币。') : undefined),
  },
  {
    key: 'open_at_ms', none: t('At once', '立即'),
    // The server would take it for now, and packets that have opened cannot be taken back.
    check: (form) => (Number(form.open_at_ms) < Date.now() ? t('That has passed. Pick a later time, or clear it.', '该时间已过，请改选或清空。') : undefined),
  },
  { key: 'expire_seconds', kind: 'number', label: t('Open for, in seconds', '可领取秒数'), none: t('As in the settings', '同红包配置') },
  'greeting',
  required('split'),
  { key: 'passphrase', kind: 'text', label: t('Passphrase', '口令'), none: t('None', '不设口令'), hint: t('It is never shown again.', '之后不会再显示，请自行记录。') },
  'min_level',
  { key: 'recipient_user_ids', kind: 'ids', min: 1, label: t('For these users only', '仅限指定用户'), none: t('Everyone', '全部用户') },
];

const send = t('Send house packets', '发官方红包');

function sendRain() {
  openForm('post', '/house-packets', {
    title: send,
    confirm: t('Send', '发送'),
    fixed: { command_id: commandId() },
    initial: { split: 'lucky' },
    fields: rainTerms,
    cost({ room_ids, total_amount, open_at_ms }) {
      const sum = `${grouped(room_ids.length)} × ${coins(total_amount)} = ${coins(total_amount, room_ids.length)}`;
      const time = open_at_ms && `${timeText(open_at_ms)} (${zone})`;
      return t(`Costs ${sum}. `, `共需 ${sum}。`) + (time
        ? t(`It opens at ${time}, and can be cancelled until then.`, `将于 ${time} 开抢，此前可以取消。`)
        : t('It opens at once, and cannot be cancelled.', '发送后立即开抢，无法取消。'));
    },
    done: ({ rain }) => router.push(rainLink.link(rain!.rain_id)),
  });
}

export const cancelRain: Action<Rain> = {
  label: t('Call off', '取消发放'),
  right: 'campaigns',
  danger: true,
  when: ({ status }) => status === 'scheduled',
  run({ rain_id, total_amount, room_count }) {
    const all = coins(total_amount, room_count);
    openForm('post', '/house-packets/{rain_id}/cancel', {
      title: cancelRain.label,
      intro: t(`None of these packets will open, and ${all} goes back to the app.`, `这些红包都不会开抢，${all} 将全部退回。`),
      confirm: cancelRain.label,
      danger: true,
      fixed: { rain_id, command_id: commandId() },
    });
  },
};

export const rainCost: FieldRef<Rain> = {
  key: 'cost', kind: 'number', label: t('Coins in all', '总金额'), value: (rain) => String(BigInt(rain.total_amount) * BigInt(rain.room_count)),
};

export const rains = defineList('/house-packets', {
  empty: t('No house packets yet. The app pays for them, in one room or many, now or at a set time.', '还没有官方红包。官方红包由应用出资，可立即或定时发到一个或多个房间。'),
  actions: [{ label: send, right: 'campaigns', run: sendRain }],
  columns: [
    { key: 'rain_id', kind: 'reference', label: t('Round', '场次 ID'), ...rainLink },
    'status', 'open_at_ms', { key: 'room_count', kind: 'number', label: t('Rooms', '房间数') }, rainCost, 'greeting',
  ],
  rowActions: [cancelRain],
  pollWhile: ({ status }) => status === 'scheduled',
});
