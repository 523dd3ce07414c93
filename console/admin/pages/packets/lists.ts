import { t } from '../../../shared/language';
import { api } from '../../api/client';
import { orHouse } from '../../fields/catalogue';
import { defineListFrom } from '../../lib/list';

const sender = { key: 'sender_user_id', ...orHouse } as const;

export const fetchPacket = async (packet_id: string) => (await api.get('/activity/red-packets/{packet_id}', { packet_id, page_size: 1 })).packet!;

export const packets = defineListFrom('/activity/red-packets', (answer) => answer.packets)({
  empty: t('No packets have been sent.', '还没有红包记录。'),
  filters: [
    'packet_id', 'sender_user_id', 'room_id', 'region_id', 'packet_type', 'funding',
    { key: 'status', options: ['waiting_open', 'active', 'finished', 'expired', 'refunded'] },
    'created_start_ms', 'created_end_ms',
  ],
  columns: [
    'packet_id', 'status', sender, 'funding', 'room_id', 'region_id', 'packet_type', 'total_amount', 'packet_count',
    'remaining_amount', 'remaining_count', { key: 'created_at_ms', label: t('Sent', '发送时间') }, 'open_at_ms',
    'expires_at_ms', 'greeting',
  ],
});

export const wonPackets = defineListFrom('/users/{user_id}/red-packets/won', (answer) => answer.packets)({
  empty: t('This user has won no packets.', '该用户没有抢到过红包。'),
  columns: [
    'packet_id', { key: 'viewer_claim_amount', kind: 'number', label: t('Won', '抢到金额') }, 'total_amount',
    sender, 'room_id', 'packet_type', 'created_at_ms',
  ],
});

export const claims = defineListFrom('/activity/red-packets/{packet_id}', (answer) => answer.packet!.claims)({
  empty: t('Nobody has claimed a share.', '还没有人领取。'),
  columns: [
    'created_at_ms', 'user_id', 'amount', 'transaction_id',
    {
      key: 'note', kind: 'text', label: t('Note', '备注'),
      value(claim) {
        if (claim.waiting) return t('Waiting for room in the balance', '余额已满，等待入账');
        return claim.best_luck ? t('Best luck', '手气最佳') : '';
      },
    },
  ],
});
