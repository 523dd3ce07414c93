<script setup lang="ts">
import { t } from '../../../shared/language';
import { api } from '../../api/client';
import ActionButtons from '../../components/ActionButtons.vue';
import DataList from '../../components/DataList.vue';
import FactList from '../../components/FactList.vue';
import PanelCard from '../../components/PanelCard.vue';
import WhenLoaded from '../../components/WhenLoaded.vue';
import { resolve } from '../../fields';
import { useLoad } from '../../lib/load';
import { type Destination, destinationActions, destinationTerms, failuresOf, state } from './destinations';

const { id } = defineProps<{ id: string }>();
const fixed = { destination_id: id };

const load = useLoad(async () => (await api.get('/destinations/{destination_id}', fixed)).destination!);
const facts = resolve<Destination>([state, 'kind', 'lag', ...destinationTerms]);
const failures = failuresOf(id);
</script>

<template>
  <WhenLoaded v-slot="{ data }" :load="load">
    <PanelCard :title="data.name || id">
      <template #actions><ActionButtons :actions="destinationActions" :row="data" /></template>
      <el-alert v-if="data.paused_reason" type="warning" show-icon :closable="false" :title="data.paused_reason" />
      <FactList :fields="facts" :row="data" />
    </PanelCard>
    <DataList :title="t('Failures', '失败的推送')" :list="failures" :fixed="fixed" />
  </WhenLoaded>
</template>
