<script setup lang="ts">
import { ref, shallowRef } from 'vue';
import { t } from '../../../shared/language';
import { api } from '../../api/client';
import type { Schema } from '../../api/types';
import ActionButtons from '../../components/ActionButtons.vue';
import FactList from '../../components/FactList.vue';
import FailureNotice from '../../components/FailureNotice.vue';
import PanelCard from '../../components/PanelCard.vue';
import { resolve } from '../../fields';
import { catalogue } from '../../fields/catalogue';
import { openForm } from '../../lib/form';
import type { Action } from '../../lib/list';
import { redemptions } from './batches';

type Found = Schema<'CodeResponse'> & { code: string };

// A code is as good as coins, so unlike other filters it stays out of the URL.
const typed = ref('');
const found = shallowRef<Found>();
const error = shallowRef<unknown>();
const busy = ref(false);

async function lookUp(code: string) {
  [busy.value, found.value, error.value] = [true, undefined, undefined];
  try {
    found.value = { ...(await api.post('/gift-codes/look-up', { code })), code };
  } catch (refusal) {
    error.value = refusal;
  }
  busy.value = false;
}

const facts = resolve<Found>(['code', 'status', 'batch_id']);
const disable: Action<Found> = {
  label: t('Disable this code', '作废此码'),
  right: 'campaigns',
  danger: true,
  when: ({ status }) => status === 'unused',
  run: ({ code }) => openForm('post', '/gift-codes/disable-code', {
    title: disable.label,
    confirm: disable.label,
    danger: true,
    fixed: { code },
    fields: ['reason'],
    done: (answer) => (found.value = { ...answer, code }),
  }),
};
</script>

<template>
  <PanelCard :title="t('Look up a code', '单码查询')">
    <form class="search" @submit.prevent="lookUp(typed)">
      <el-input v-model="typed" :aria-label="catalogue.code.label" :placeholder="catalogue.code.label" required />
      <el-button type="primary" native-type="submit" :loading="busy">{{ t('Look up', '查询') }}</el-button>
    </form>
    <p class="muted">{{ t('Case, spaces and hyphens do not matter. Each look-up is in the audit log.', '不区分大小写、空格和连字符。每次查询都会记入审计日志。') }}</p>
    <FailureNotice v-if="error" :error="error" />
  </PanelCard>
  <PanelCard v-if="found" :title="t('Result', '查询结果')">
    <template #actions><ActionButtons :actions="[disable]" :row="found" /></template>
    <FactList :fields="facts" :row="found" />
    <FactList v-if="found.redemption" :fields="redemptions.columns.filter(({ key }) => key !== 'batch_id')" :row="found.redemption" />
  </PanelCard>
</template>
