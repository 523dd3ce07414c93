<script setup lang="ts">
import { computed, watch } from 'vue';
import { t } from '../../../shared/language';
import { api } from '../../api/client';
import ActionButtons from '../../components/ActionButtons.vue';
import DataList from '../../components/DataList.vue';
import FactList from '../../components/FactList.vue';
import PanelCard from '../../components/PanelCard.vue';
import WhenLoaded from '../../components/WhenLoaded.vue';
import { resolve } from '../../fields';
import { created } from '../../fields/catalogue';
import { listOf } from '../../lib/list';
import { refresh, useLoad } from '../../lib/load';
import { type Rain, cancelRain, coinsEach, rainCost, rains, sharesEach } from './house';
import { fetchPacket } from './lists';

const { id } = defineProps<{ id: string }>();

const load = useLoad(async () => (await api.get('/house-packets/{rain_id}', { rain_id: id })).rain!, rains.pollWhile);
// When it opens, so do its packets.
watch(() => load.data?.status, (_, before) => before === 'scheduled' && refresh());

const sums = resolve<Rain>([
  rainCost,
  { key: 'claimed_amount', kind: 'number', label: t('Claimed', '已领取') },
  { key: 'returned_amount', kind: 'number', label: t('Returned', '已退回') },
]);
const facts = [...rains.columns.filter(({ key }) => key !== sums[0].key), ...resolve<Rain>([coinsEach, sharesEach, 'expires_at_ms', 'actor', created])];

// The ids never change. Keeping the first answer's spares the list a reload at each poll.
const packetIds = computed<string[] | undefined>((first) => first ?? load.data?.packet_ids);
const packets = listOf(() => packetIds.value ?? [], {
  name: `packets-${id}`,
  rowOf: fetchPacket,
  columns: ['packet_id', 'room_id', 'region_id', 'status', 'remaining_amount', 'remaining_count'],
});
</script>

<template>
  <WhenLoaded v-slot="{ data }" :load="load">
    <PanelCard :title="t('House packets', '官方红包')">
      <template #actions><ActionButtons :actions="[cancelRain]" :row="data" /></template>
      <FactList :fields="sums" :row="data" large />
      <FactList :fields="facts" :row="data" />
    </PanelCard>
    <DataList :title="t('By room', '各房间红包')" :list="packets" />
  </WhenLoaded>
</template>
