import { t } from '../../../shared/language';
import { required } from '../../fields';
import { EDIT, removal } from '../../lib/actions';
import { openForm } from '../../lib/form';
import { type List, defineList, defineListFrom } from '../../lib/list';

const newRoom = t('Register a room', '登记房间');

export const rooms = defineList('/rooms', {
  empty: t('No rooms yet. Register them here, or from your backend.', '还没有房间。可在此登记，或由后端同步。'),
  columns: [{ key: 'room_id', link: (id) => `/integration/rooms/${encodeURIComponent(id)}` }, 'region_id', 'members_only'],
  actions: [{
    label: newRoom,
    right: 'campaigns',
    run: () => openForm('put', '/rooms/{room_id}', { title: newRoom, fields: [required('room_id'), 'region_id', 'members_only'] }),
  }],
  rowActions: [{
    label: EDIT,
    right: 'campaigns',
    run: (room) => openForm('put', '/rooms/{room_id}', {
      title: `${EDIT} ${room.room_id}`,
      fixed: { room_id: room.room_id },
      initial: room,
      fields: [required('region_id'), 'members_only'],
    }),
  }],
});

const addMember = t('Add a member', '添加成员');

export function membersOf(room_id: string): List {
  return defineListFrom('/rooms/{room_id}/members', ({ items }) => items.map((user_id) => ({ room_id, user_id })))({
    empty: t('No members. They matter only in a room for members only.', '还没有成员。成员名单仅对“仅限成员”的房间生效。'),
    columns: ['user_id'],
    actions: [{
      label: addMember,
      right: 'campaigns',
      run: () => openForm('put', '/rooms/{room_id}/members/{user_id}', { title: addMember, fixed: { room_id }, fields: [required('user_id')] }),
    }],
    rowActions: [removal('/rooms/{room_id}/members/{user_id}', 'campaigns', t('Their membership ends at once.', '该用户将立即失去成员资格。'))],
  });
}
