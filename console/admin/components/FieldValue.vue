<script setup lang="ts">
import { parse, stringify } from 'lossless-json';
import { computed } from 'vue';
import { t } from '../../shared/language';
import type { Schema, Values } from '../api/types';
import { type Field, valueOf } from '../fields';
import { isUnset, rewardsText, textOf } from '../fields/format';
import { toneOf } from '../fields/words';
import ProgressBar from './ProgressBar.vue';
import UsageBar from './UsageBar.vue';

const { field, row } = defineProps<{ field: Field; row: Values }>();

const value = computed(() => valueOf(field, row));
const text = computed(() => textOf(field, value.value));
const tone = computed(() => field.kind === 'choice' && toneOf(String(value.value)));
const link = computed(() => field.link?.(String(value.value), row));
const rungs = computed(() => value.value as Schema<'Rung'>[]);
const indented = (json: string) => stringify(parse(json), null, 2);
</script>

<template>
  <span v-if="isUnset(field, value)" class="muted">{{ text }}</span>
  <el-tag v-else-if="tone" :type="tone" disable-transitions>{{ text }}</el-tag>
  <ProgressBar v-else-if="field.kind === 'progress'" :counts="value as number[]" />
  <UsageBar v-else-if="field.kind === 'usage'" :counts="value as number[]" />
  <details v-else-if="field.kind === 'json'">
    <summary>{{ t('Show', '展开') }}</summary>
    <pre>{{ indented(text) }}</pre>
  </details>
  <details v-else-if="field.kind === 'ladder'">
    <summary>{{ t(`${rungs.length} days`, `${rungs.length} 天`) }}</summary>
    <ol><li v-for="({ rewards }, index) in rungs" :key="index">{{ rewardsText(rewards) }}</li></ol>
  </details>
  <router-link v-else-if="link" :to="link" :class="field.kind" :title="text">{{ text }}</router-link>
  <span v-else :class="field.kind" :title="text">{{ text }}</span>
</template>

<style scoped>
ol { margin: 4px 0 0; padding-left: 2em; }
</style>
