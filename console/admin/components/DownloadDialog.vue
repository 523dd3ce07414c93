<script setup lang="ts">
import { t } from '../../shared/language';
import { download } from '../lib/downloads';
import FailureNotice from './FailureNotice.vue';
import ProgressBar from './ProgressBar.vue';

const cancel = () => (download.value = undefined);
</script>

<template>
  <el-dialog v-if="download" :model-value="true" :title="t('Exporting', '正在导出')" width="420" align-center @close="cancel">
    <FailureNotice v-if="download.error" :error="download.error" />
    <ProgressBar v-else :counts="[download.rows, download.total]" />
    <template #footer><el-button @click="cancel">{{ t('Cancel', '取消') }}</el-button></template>
  </el-dialog>
</template>
