<script setup lang="ts">
import { computed, ref } from 'vue';
import type { Schema } from '../admin/api/types';
import { t } from '../shared/language';
import { grouped } from '../shared/numbers';
import icon from '../shared/packet.svg';
import { grab, joinLottery, nameOf, room } from './room';

const PASSPHRASE = t('Passphrase', '口令');

const { packet } = defineProps<{ packet: Schema<'Packet'> }>();

const isLottery = computed(() => packet.packet_type === 'lottery');

/** Why the packet cannot be opened, if it cannot. The countdown is only for show: the server decides. */
const closed = computed(() => {
  const seconds = Math.ceil((Number(packet.open_at_ms) - room.now) / 1000);
  if (packet.claimed_by_viewer) return `+${grouped(packet.viewer_claim_amount!)}`;
  if (packet.remaining_count === 0) return t('All gone', '已抢完');
  if (!['active', 'waiting_open'].includes(packet.status)) return t('Ended', '已结束');
  if (packet.viewer_is_recipient === false) return t('Not for you', '他人专属');
  if (isLottery.value) return packet.joined_by_viewer ? t('Joined', '已参与') : '';
  return packet.status === 'waiting_open' && seconds > 0 ? t(`In ${seconds} s`, `${seconds} 秒后`) : '';
});

const asking = ref(false);
const passphrase = ref('');
const vFocus = { mounted: (input: HTMLElement) => input.focus() };

function open() {
  if (packet.has_passphrase && !asking.value) asking.value = true;
  else (isLottery.value ? joinLottery : grab)(packet, passphrase.value);
}
</script>

<template>
  <li>
    <form class="row" :class="{ won: packet.claimed_by_viewer }" @submit.prevent="open">
      <img :src="icon" alt="" width="36">
      <div>
        <strong>{{ packet.greeting || t('Best wishes!', '恭喜发财！') }}</strong>
        <small>
          {{ nameOf(packet.sender_user_id) }} · {{ grouped(packet.total_amount) }} COIN ·
          {{ t(`${packet.remaining_count}/${packet.packet_count} left`, `剩 ${packet.remaining_count}/${packet.packet_count}`) }}
          <b v-if="packet.has_passphrase">{{ PASSPHRASE }}</b>
          <b v-if="packet.min_level">{{ t(`Level ${packet.min_level}+`, `${packet.min_level} 级起`) }}</b>
        </small>
        <input v-if="asking && !closed" v-model="passphrase" v-focus required autocomplete="off" :aria-label="PASSPHRASE" :placeholder="PASSPHRASE">
      </div>
      <button :disabled="closed !== ''">{{ closed || (isLottery ? t('Join', '参与') : t('Grab', '抢')) }}</button>
    </form>
  </li>
</template>
