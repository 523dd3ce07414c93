<script setup lang="ts">
import { useTemplateRef, watchPostEffect } from 'vue';
import { t } from '../../shared/language';
import type { Values } from '../api/types';
import { type Field, valueOf } from '../fields';
import { textOf } from '../fields/format';
import PanelCard from './PanelCard.vue';

/** The first field names each row, and each of the others is a series. */
const { rows, fields } = defineProps<{ title: string; rows: Values[]; fields: Field[] }>();
const canvas = useTemplateRef('canvas');

watchPostEffect(async (onCleanup) => {
  const element = canvas.value;
  const [category, ...measures] = fields;
  const names = rows.map((row) => textOf(category, valueOf(category, row)));
  const series = measures.map((field) => ({ field, data: rows.map((row) => Number(valueOf(field, row))) }));
  if (!element) return;
  // ECharts is large, and few pages need it.
  const drawn = import('../lib/charts').then(({ drawBars }) => drawBars(element, names, series));
  onCleanup(() => drawn.then((erase) => erase()));
});
</script>

<template>
  <PanelCard :title="title">
    <div v-if="rows.length > 0" ref="canvas" class="chart" />
    <p v-else class="chart none muted">{{ t('Nothing to chart yet.', '暂无数据。') }}</p>
  </PanelCard>
</template>

<style scoped>
.chart { height: 260px; }
.none { display: grid; place-content: center; }
</style>
