<script setup lang="ts">
import { t } from '../../shared/language';
import type { Values } from '../api/types';
import PairsInput from './PairsInput.vue';

const MAX_RUNGS = 31;

const model = defineModel<{ rewards: Values[] }[]>({ default: () => [] });

const dayName = (index: number) => t(`Day ${index + 1}`, `第 ${index + 1} 天`);

function change(index: number, rewards: Values[]) {
  model.value = model.value.map((rung, at) => (at === index ? { rewards } : rung));
}

/** A new day starts as a copy of the last, since a ladder mostly climbs in one asset. */
function add() {
  model.value = [...model.value, { rewards: model.value.at(-1)?.rewards ?? [{ asset: 'COIN' }] }];
}
</script>

<template>
  <div v-for="({ rewards }, index) in model" :key="index" class="rung" role="group" :aria-label="dayName(index)">
    <span>{{ dayName(index) }}</span>
    <PairsInput kind="rewards" :model-value="rewards" @update:model-value="change(index, $event)" />
    <el-button class="drop" link type="danger" @click="model = model.filter((_, at) => at !== index)">{{ t('Drop the day', '删除此天') }}</el-button>
  </div>
  <el-button v-if="model.length < MAX_RUNGS" link type="primary" @click="add">{{ t('Add a day', '添加一天') }}</el-button>
</template>

<style scoped>
.rung { display: grid; grid-template-columns: 4.5em minmax(0, 1fr) auto auto; column-gap: 8px; width: 100%; }
.rung > :deep(.pair) { grid-column: 2; }
.rung > :deep(.el-button) { grid-area: 1 / 3; height: 32px; margin: 0; }
.rung > .el-button.drop { grid-column: 4; }
</style>
