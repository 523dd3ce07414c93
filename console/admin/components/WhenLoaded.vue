<script setup lang="ts" generic="T">
import { t } from '../../shared/language';
import { type Load, refresh } from '../lib/load';
import FailureNotice from './FailureNotice.vue';

defineProps<{ load: Load<T> }>();
</script>

<template>
  <div v-if="load.data !== undefined" class="stack" :aria-busy="load.busy"><slot :data="load.data" /></div>
  <el-skeleton v-else-if="load.busy" :rows="4" animated aria-busy="true" :aria-label="t('Loading', '加载中')" />
  <FailureNotice v-else :error="load.error">
    <div><el-button class="retry" size="small" @click="refresh">{{ t('Try again', '重试') }}</el-button></div>
  </FailureNotice>
</template>

<style scoped>
.retry { margin-top: 8px; }
</style>
