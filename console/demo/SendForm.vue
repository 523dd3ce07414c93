<script setup lang="ts">
import { reactive } from 'vue';
import type { Schema } from '../admin/api/types';
import { t } from '../shared/language';
import { grouped } from '../shared/numbers';
import { sendPacket } from './room';

const { config } = defineProps<{ config: Schema<'RedPacketConfig'> }>();
const emit = defineEmits<{ sent: [] }>();

const packet = reactive({
  packet_type: 'normal',
  total_amount: config.amount_tiers[0],
  packet_count: config.count_tiers[0],
  greeting: '',
  passphrase: '',
});

function send() {
  sendPacket({ ...packet });
  emit('sent');
}
</script>

<template>
  <form @submit.prevent="send">
    <label>
      {{ t('Coins', '金额') }}
      <select v-model="packet.total_amount">
        <option v-for="tier in config.amount_tiers" :key="tier" :value="tier">{{ grouped(tier) }}</option>
      </select>
    </label>
    <label>
      {{ t('Shares', '个数') }}
      <select v-model="packet.packet_count">
        <option v-for="tier in config.count_tiers" :key="tier" :value="tier">{{ grouped(tier) }}</option>
      </select>
    </label>
    <label>
      {{ t('Opens', '开抢') }}
      <select v-model="packet.packet_type">
        <option value="normal">{{ t('At once', '立即') }}</option>
        <option value="delayed">{{ t(`After ${config.delayed_open_seconds} s`, `${config.delayed_open_seconds} 秒后`) }}</option>
        <option v-if="config.lottery_seconds" value="lottery">{{ t('As a lottery', '抽奖') }}</option>
      </select>
    </label>
    <label>
      {{ t('Greeting', '祝福语') }}
      <input v-model="packet.greeting" maxlength="100" :placeholder="t('Best wishes!', '恭喜发财！')">
    </label>
    <label>
      {{ t('Passphrase', '口令') }}
      <input v-model.trim="packet.passphrase" maxlength="64" autocomplete="off" :placeholder="t('None', '不设口令')">
    </label>
    <button>{{ t('Send the packet', '塞钱进红包') }}</button>
  </form>
</template>
