import { t } from '../../../shared/language';
import { defineList } from '../../lib/list';

export const auditLog = defineList('/audit-log', {
  empty: t('Nothing has been changed yet.', '还没有操作记录。'),
  filters: [{ key: 'actor', none: 'operator:NAME' }, 'operation', 'request_id', 'created_start_ms', 'created_end_ms'],
  columns: [
    'created_at_ms', 'actor', 'operation', 'request_id',
    { key: 'request', kind: 'json', label: t('Request', '请求') },
    { key: 'before', kind: 'json', label: t('Before', '修改前') },
    { key: 'after', kind: 'json', label: t('After', '修改后') },
  ],
});
