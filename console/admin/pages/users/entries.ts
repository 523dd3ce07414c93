import { t } from '../../../shared/language';
import type { Schema } from '../../api/types';
import type { FieldRef } from '../../fields';
import { catalogue, orHouse } from '../../fields/catalogue';
import { defineList } from '../../lib/list';

const pages: Record<string, ((id: string, row: never) => string) | undefined> = {
  account: catalogue.user_id.link,
  packet: catalogue.packet_id.link,
  code_batch: catalogue.batch_id.link,
  grant: catalogue.grant_id.link,
};

const columns: FieldRef<Schema<'Entry'>>[] = [
  'created_at_ms', { key: 'user_id', ...orHouse }, 'biz_type', 'asset', 'scope', 'delta',
  { key: 'balance_after', kind: 'number', label: t('Balance', '变动后余额') },
  {
    key: 'counterparty_id', kind: 'reference', label: t('Other side', '对方'),
    link: (id, entry) => pages[entry.counterparty_kind]?.(id, entry as never) ?? '',
  },
  { key: 'reason', value: ({ label, reason }) => [label, reason].filter(Boolean).join(': ') },
  'transaction_id', 'command_id',
];

export const userEntries = defineList('/users/{user_id}/wallet/entries', {
  empty: t('Nothing has moved in this wallet.', '该用户还没有流水。'),
  filters: ['asset'],
  columns,
});

export const foundEntries = defineList('/wallet/entries', {
  empty: t('No entry has this id. Check it, and the app.', '没有找到流水，请检查 ID 和当前应用。'),
  columns,
});
