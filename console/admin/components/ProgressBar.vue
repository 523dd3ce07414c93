<script setup lang="ts">
import { computed } from 'vue';
import { type Int, grouped } from '../../shared/numbers';

/** How much is done, and how much there is in all. */
const { counts } = defineProps<{ counts: Int[] }>();

const total = computed(() => Number(counts[1]));
const done = computed(() => Math.min(Number(counts[0]), total.value));
</script>

<template>
  <span>{{ grouped(done) }}</span>
  <template v-if="done < total">
    <small class="muted"> / {{ grouped(total) }}</small>
    <el-progress :percentage="(100 * done) / total" :show-text="false" />
  </template>
</template>
