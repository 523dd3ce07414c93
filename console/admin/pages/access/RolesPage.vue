<script setup lang="ts">
import { t } from '../../../shared/language';
import DataTable from '../../components/DataTable.vue';
import PanelCard from '../../components/PanelCard.vue';
import { resolve } from '../../fields';

const roles = [
  { role: 'viewer', rights: ['view'], description: t('Reads every list and chart.', '查看所有列表和图表。') },
  {
    role: 'operator',
    rights: ['view', 'campaigns'],
    description: t('Also runs packets, house packets, code batches, tasks, rooms and blocks.', '还可管理红包、官方红包、礼包码批次、任务、房间和封禁。'),
  },
  {
    role: 'finance',
    rights: ['view', 'finance'],
    description: t(
      'Also adjusts, freezes and closes accounts, sets budgets, runs grants, reissues payouts, rolls back, exports codes and entries, and audits.',
      '还可调账、冻结和注销账号、设置预算、批量发放、补发、回滚、导出礼包码和流水、对账。',
    ),
  },
  {
    role: 'owner',
    rights: ['view', 'campaigns', 'finance', 'own'],
    description: t('Does all that, and keeps apps, keys, assets, destinations, approval thresholds and operators.', '拥有全部权限，并管理应用、密钥、资产、推送目标、审批阈值和账号。'),
  },
];
const columns = resolve<(typeof roles)[number]>(['role', 'description', 'rights']);
</script>

<template>
  <PanelCard :title="t('Roles', '角色')"><DataTable :columns="columns" :rows="roles" /></PanelCard>
</template>
