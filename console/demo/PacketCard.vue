<script setup lang="ts">
import { computed } from 'vue';
import type { Schema } from '../admin/api/types';
import { t } from '../shared/language';
import { grouped } from '../shared/numbers';
import icon from '../shared/packet.svg';
import { grab, joinLottery, nameOf, room } from './room';

const { packet } = defineProps<{ packet: Schema<'Packet'> }>();

const isLottery = computed(() => packet.packet_type === 'lottery');

/** Why the packet cannot be opened, if it cannot. The countdown is only for show: the server decides. */
const closed = computed(() => {
  const seconds = Math.ceil((Number(packet.open_at_ms) - room.now) / 1000);
  if (packet.claimed_by_viewer) return `+${grouped(packet.viewer_claim_amount!)}`;
  if (packet.remaining_count === 0) return t('All gone', '已抢完');
  if (!['active', 'waiting_open'].includes(packet.status)) return t('Ended', '已结束');
  if (isLottery.value) return packet.joined_by_viewer ? t('Joined', '已参与') : '';
  return packet.status === 'waiting_open' && seconds > 0 ? t(`In ${seconds} s`, `${seconds} 秒后`) : '';
});
</script>

<template>
  <li class="row" :class="{ won: packet.claimed_by_viewer }">
    <img :src="icon" alt="" width="36">
    <div>
      <strong>{{ packet.greeting || t('Best wishes!', '恭喜发财！') }}</strong>
      <small>
        {{ nameOf(packet.sender_user_id) }} · {{ grouped(packet.total_amount) }} COIN ·
        {{ t(`${packet.remaining_count}/${packet.packet_count} left`, `剩 ${packet.remaining_count}/${packet.packet_count}`) }}
      </small>
    </div>
    <button v-if="isLottery" :disabled="closed !== ''" @click="joinLottery(packet)">{{ closed || t('Join', '参与') }}</button>
    <button v-else :disabled="closed !== ''" @click="grab(packet)">{{ closed || t('Grab', '抢') }}</button>
  </li>
</template>
