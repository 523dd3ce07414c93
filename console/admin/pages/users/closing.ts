import { t } from '../../../shared/language';
import { commandId } from '../../../shared/numbers';
import { api } from '../../api/client';
import type { Schema } from '../../api/types';
import { required } from '../../fields';
import { rewardsText } from '../../fields/format';
import { openForm } from '../../lib/form';
import type { Action } from '../../lib/list';
import { timeText, zone } from '../../lib/time';

type User = Schema<'User'>;

export const closeAccount: Action<User> = {
  label: t('Close the account', '注销账号'),
  right: 'finance',
  danger: true,
  run: ({ user_id }) => openForm('post', '/users/{user_id}/close', {
    title: t(`Close the account of user ${user_id}`, `注销用户 ${user_id} 的账号`),
    intro: t(
      'This cannot be undone. The user’s tokens are refused from now on, their balances are retired, and their greetings, addresses and devices are erased. To stop someone for a while, freeze them instead.',
      '此操作不可撤销。该用户的令牌将永久失效，余额全部清零，祝福语、IP 和设备信息将被清除。如只需暂时限制，请改用冻结。',
    ),
    confirm: t('Close it for good', '永久注销'),
    danger: true,
    typeToConfirm: String(user_id),
    fixed: { user_id, command_id: commandId() },
    fields: [{ ...required('reason'), hint: t('It stays in the audit log, so leave personal details out.', '将保留在审计日志中，请勿填写个人信息。') }],
    async cost() {
      const held = (await api.get('/users/{user_id}/wallet', { user_id })).balances.filter(({ amount }) => amount);
      if (held.length === 0) return t('The user has no balance to retire.', '该用户没有需要清零的余额。');
      return t(`Retires ${rewardsText(held)}.`, `将清零 ${rewardsText(held)}。`);
    },
  }),
};

export function closedText({ closed_at_ms, erased_at_ms }: User) {
  const closed = `${timeText(closed_at_ms!)} (${zone})`;
  return t(`Since ${closed}. `, `注销于 ${closed}。`) + (erased_at_ms
    ? t('Greetings, addresses and devices have been erased.', '祝福语、IP 和设备信息已清除。')
    : t('Greetings, addresses and devices are being erased.', '正在清除祝福语、IP 和设备信息。'));
}
