<script setup lang="ts">
import { t } from '../../../shared/language';
import type { Schema } from '../../api/types';
import DataList from '../../components/DataList.vue';
import DataTable from '../../components/DataTable.vue';
import FactList from '../../components/FactList.vue';
import PanelCard from '../../components/PanelCard.vue';
import WhenLoaded from '../../components/WhenLoaded.vue';
import { resolve } from '../../fields';
import { useLoad } from '../../lib/load';
import { claims, fetchPacket, packets } from './lists';

type Packet = Schema<'PacketDetail'>;

const { id } = defineProps<{ id: string }>();
const load = useLoad(() => fetchPacket(id));

const when = (packet: Packet) => packet.packet_type === 'lottery';
const facts = [
  ...packets.columns,
  ...resolve<Packet>([
    'split',
    { key: 'has_passphrase', kind: 'switch', label: t('Needs a passphrase', '需要口令') },
    'min_level',
    { key: 'for_recipients', kind: 'switch', label: t('For named users only', '仅限指定用户') },
    'transaction_id',
    { key: 'draw_at_ms', kind: 'time', label: t('Draw', '开奖时间'), when },
    { key: 'entrant_count', kind: 'number', label: t('Entrants', '参与人数'), when },
    { key: 'seed_hash', kind: 'reference', label: t('Hash of the seed', '种子哈希'), when },
    { key: 'seed', kind: 'reference', label: t('Seed', '种子'), when },
  ]),
];
const refund = resolve<Schema<'Refund'>>(['created_at_ms', 'amount', 'transaction_id']);
const waiting = t('The refund waits until it fits in the sender’s balance.', '发送者余额已达上限，退款等待入账。');
</script>

<template>
  <WhenLoaded v-slot="{ data }" :load="load">
    <PanelCard :title="t('Packet', '红包详情')"><FactList :fields="facts" :row="data" /></PanelCard>
    <PanelCard v-if="data.refund || data.refund_waiting" :title="t('Refund', '退款记录')">
      <DataTable :columns="refund" :rows="data.refund ? [data.refund] : []" :empty="waiting" />
    </PanelCard>
    <DataList :title="t('Claims', '领取明细')" :list="claims" :fixed="{ packet_id: id }" />
  </WhenLoaded>
</template>
