<script setup lang="ts">
import { t } from '../../shared/language';
import type { Values } from '../api/types';
import { catalogue } from '../fields/catalogue';
import AssetSelect from './AssetSelect.vue';

const { kind } = defineProps<{ kind: 'rewards' | 'regionGroups' }>();
const model = defineModel<Values[]>({ default: () => [] });

const parts = kind === 'rewards'
  ? { asset: catalogue.asset.label, amount: catalogue.amount.label }
  : { region_id: catalogue.region_id.label, group_id: t('Group', '群组 ID') };

function change(index: number, key: string, value?: string) {
  model.value = model.value.map((pair, at) => (at === index ? { ...pair, [key]: value } : pair));
}
</script>

<template>
  <div v-for="(pair, index) in model" :key="index" class="pair">
    <component
      :is="key === 'asset' ? AssetSelect : 'el-input'"
      v-for="(label, key) in parts"
      :key="key"
      :model-value="pair[key] as string"
      :aria-label="label"
      :placeholder="label"
      @update:model-value="change(index, key, $event)"
    />
    <el-button link @click="model = model.filter((other) => other !== pair)">{{ t('Remove', '移除') }}</el-button>
  </div>
  <el-button link type="primary" @click="model = [...model, {}]">{{ t('Add a row', '添加一行') }}</el-button>
</template>

<style scoped>
.pair { display: flex; gap: 8px; width: 100%; margin-bottom: 8px; }
</style>
