import { t } from '../../../shared/language';
import { caller } from '../../api/client';
import { required } from '../../fields';
import { catalogue, created } from '../../fields/catalogue';
import { EDIT, removal } from '../../lib/actions';
import { openForm } from '../../lib/form';
import { defineList } from '../../lib/list';

const newOperator = t('New operator', '新建账号');
const newPassword = { kind: 'password', label: t('New password', '新密码'), hint: catalogue.password.hint } as const;
const name = { key: 'name', label: t('Name', '用户名') } as const;

export const operators = defineList('/operators', {
  empty: t('No operators.', '没有账号。'),
  columns: [name, 'role', 'every_app', created],
  actions: [{
    label: newOperator,
    right: 'own',
    run: () => openForm('post', '/operators', {
      title: newOperator,
      initial: { role: 'viewer' },
      fields: [
        { ...name, required: true, hint: t('Letters, digits and _ . @ - only.', '仅限字母、数字和 _ . @ -。') },
        required('password'),
        required('role'),
        {
          key: 'every_app',
          hint: t('Otherwise only this one. It cannot change.', '否则仅限当前应用，创建后不可修改。'),
          when: () => Boolean(caller.session?.operator?.every_app),
        },
      ],
    }),
  }],
  rowActions: [
    {
      label: EDIT,
      right: 'own',
      run: (operator) => openForm('put', '/operators/{name}', {
        title: `${EDIT} ${operator.name}`,
        fixed: { name: operator.name },
        initial: operator,
        fields: [required('role'), { key: 'password', ...newPassword, none: t('Unchanged', '不修改') }],
      }),
    },
    removal('/operators/{name}', 'own', t('They are signed out at once.', '该账号将立即退出登录。')),
  ],
});

export function changePassword() {
  openForm('post', '/session/password', {
    title: t('Change your password', '修改密码'),
    intro: t('Your other sessions will end.', '你在其他设备上的登录将失效。'),
    fields: [
      { ...required('password'), label: t('Current password', '当前密码'), hint: '' },
      { key: 'new_password', ...newPassword, required: true },
    ],
  });
}
