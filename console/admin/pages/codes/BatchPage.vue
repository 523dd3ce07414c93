<script setup lang="ts">
import { watch } from 'vue';
import { t } from '../../../shared/language';
import { api } from '../../api/client';
import type { Schema } from '../../api/types';
import ActionButtons from '../../components/ActionButtons.vue';
import BarChart from '../../components/BarChart.vue';
import DataList from '../../components/DataList.vue';
import FactList from '../../components/FactList.vue';
import PanelCard from '../../components/PanelCard.vue';
import WhenLoaded from '../../components/WhenLoaded.vue';
import { resolve } from '../../fields';
import { batchLink, catalogue } from '../../fields/catalogue';
import { refresh, useLoad } from '../../lib/load';
import { zone } from '../../lib/time';
import { batchActions, rollbackTotal } from './batch-actions';
import { type Batch, batchTerms, generated, isBusy, redemptions } from './batches';

const { id } = defineProps<{ id: string }>();

const batch = useLoad(async () => (await api.get('/gift-codes/batches/{batch_id}', { batch_id: id })).batch!, isBusy);
const statistics = useLoad(() => api.get('/gift-codes/batches/{batch_id}/statistics', { batch_id: id, time_zone: zone }));
// A rollback changes the list of redemptions too.
watch(() => batch.data?.rollback?.status, (_, before) => before === 'running' && refresh());

const ifSet = (key: keyof Batch) => ({ key, when: (row: Batch) => Boolean(row[key]) });

const counts = resolve<Batch>([
  generated, 'redeemed', 'remaining',
  { key: 'players', kind: 'number', label: t('Players', '兑换人数'), value: () => statistics.data?.players },
  { key: 'invalid', kind: 'number', label: t('Disabled singly', '单独作废') },
  { key: 'archived', kind: 'number', label: t('Archived', '已归档') },
]);

const facts = resolve<Batch>([
  'status', 'batch_id', 'scheme', 'rewards', ...batchTerms,
  { ...ifSet('disabled_reason'), kind: 'text', label: t('Why it was disabled', '停用原因') },
  { ...ifSet('replaces_batch_id'), ...batchLink, kind: 'reference', label: t('Replaces', '原批次') },
  { ...ifSet('replaced_by_batch_id'), ...batchLink, kind: 'reference', label: t('Replaced by', '新批次') },
]);

const rollback = resolve<Schema<'Rollback'>>([
  'status',
  { key: 'processed', kind: 'progress', label: t('Redemptions', '已处理兑换'), value: (row) => [row.processed, row.redemptions] },
  { key: 'taken', kind: 'rewards', label: t('Taken back', '已收回'), value: (row) => rollbackTotal(row, 'taken') },
  { key: 'shortfall', kind: 'rewards', label: t('Spent or paid out already', '无法收回'), value: (row) => rollbackTotal(row, 'shortfall') },
]);

const series = resolve<Schema<'NamedCount'>>(['name', { key: 'count', label: catalogue.redeemed.label }]);
</script>

<template>
  <WhenLoaded v-slot="{ data }" :load="batch">
    <PanelCard :title="data.name || data.batch_id">
      <template #actions><ActionButtons :actions="batchActions" :row="data" /></template>
      <FactList :fields="counts" :row="data" large />
      <FactList :fields="facts" :row="data" />
    </PanelCard>
    <PanelCard v-if="data.rollback" :title="t('Rollback', '回滚')"><FactList :fields="rollback" :row="data.rollback" /></PanelCard>
    <WhenLoaded v-if="data.redeemed" v-slot="{ data: { by_day, by_channel } }" :load="statistics">
      <div class="halves">
        <BarChart :title="t(`By day, in ${zone}`, `每日兑换（${zone}）`)" :rows="by_day" :fields="series" />
        <BarChart :title="t('By channel', '各渠道兑换')" :rows="by_channel" :fields="series" />
      </div>
    </WhenLoaded>
    <DataList :title="t('Redemptions', '兑换记录')" :list="redemptions" :fixed="{ batch_id: id }" />
  </WhenLoaded>
</template>
