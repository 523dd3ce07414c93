<script setup lang="ts">
import { computed } from 'vue';
import { type Int, grouped } from '../../shared/numbers';

/** Where the server raises its alert. */
const LOW_PERCENT = 80;

/** How much is used, and how much may be. */
const { counts } = defineProps<{ counts: Int[] }>();

const percent = computed(() => {
  const [used, limit] = counts.map(Number);
  return used >= limit ? 100 : Math.floor((100 * used) / limit);
});
const status = computed(() => (percent.value === 100 ? 'exception' : percent.value >= LOW_PERCENT ? 'warning' : ''));
</script>

<template>
  <div class="usage">
    <div class="spread"><span>{{ grouped(counts[0]) }}</span> <small class="muted">{{ percent }}%</small></div>
    <el-progress :percentage="percent" :status="status" :show-text="false" />
  </div>
</template>

<style scoped>
.usage { min-width: 200px; }
</style>
