<script setup lang="ts">
import { computed } from 'vue';
import { t } from '../../shared/language';
import type { Int } from '../../shared/numbers';
import type { Schema, Values } from '../api/types';
import type { Field } from '../fields';
import { isTime, isUnset, textOf } from '../fields/format';
import { dayText, endOfDay, lastDayText, parseTime, timeText, zones } from '../lib/time';
import AssetSelect from './AssetSelect.vue';
import LadderInput from './LadderInput.vue';
import PairsInput from './PairsInput.vue';
import RoomsSelect from './RoomsSelect.vue';

const { field } = defineProps<{ field: Field }>();
const model = defineModel<unknown>();

const text = computed({
  get: () => (isUnset(field, model.value) ? '' : String(model.value)),
  set: (typed) => (model.value = ['id', 'number', 'delta', 'reference'].includes(field.kind) ? typed.trim() : typed),
});

const items = computed({
  get: () => ((model.value ?? []) as Int[]).map(String),
  set: (typed) => (model.value = typed),
});

const date = computed({
  get() {
    if (!isTime(field) || !text.value) return text.value;
    return (field.kind === 'time' ? timeText : field.kind === 'lastDay' ? lastDayText : dayText)(text.value);
  },
  set(picked) {
    model.value = picked && isTime(field) ? (field.kind === 'lastDay' ? endOfDay : parseTime)(picked) : picked;
  },
});

const pickers = {
  time: { type: 'datetime', valueFormat: 'YYYY-MM-DD HH:mm:ss' },
  month: { type: 'month', valueFormat: 'YYYY-MM' },
  day: { type: 'date', valueFormat: 'YYYY-MM-DD' },
} as const;

const inputType = computed(() => ({ longText: 'textarea', password: 'password' })[field.kind as string] ?? 'text');
</script>

<template>
  <!-- Enter flips the switch, and must not also send the form. -->
  <el-switch v-if="field.kind === 'switch'" :model-value="Boolean(model)" @update:model-value="model = $event" @keydown.enter.prevent />
  <el-select
    v-else-if="['choice', 'choices', 'zone'].includes(field.kind)"
    v-model="model as string"
    :multiple="field.kind === 'choices'"
    :filterable="field.kind === 'zone'"
    :clearable="!field.required"
    :placeholder="field.none"
  >
    <el-option v-for="option in field.options ?? zones" :key="option" :value="option" :label="field.kind === 'choice' ? textOf(field, option) : option" />
  </el-select>
  <AssetSelect v-else-if="field.kind === 'asset'" v-model="model as string" :placeholder="field.none" />
  <RoomsSelect v-else-if="field.kind === 'rooms'" v-model="items" />
  <el-input-tag
    v-else-if="['texts', 'ids', 'numbers'].includes(field.kind)"
    v-model="items"
    :delimiter="field.kind === 'texts' ? /[,，]/ : /[\s,，]/"
    :placeholder="field.none ?? t('Press Enter after each', '每输入一项按回车')"
  />
  <el-date-picker
    v-else-if="isTime(field) || field.kind in pickers"
    v-model="date"
    v-bind="pickers[field.kind as keyof typeof pickers] ?? pickers.day"
    :placeholder="field.none"
    :show-now="false"
  />
  <PairsInput v-else-if="field.kind === 'rewards' || field.kind === 'regionGroups'" v-model="model as Values[]" :kind="field.kind" />
  <LadderInput v-else-if="field.kind === 'ladder'" v-model="model as Schema<'Rung'>[]" />
  <input
    v-else-if="field.kind === 'file'"
    type="file"
    accept=".csv,.txt,.tsv"
    :aria-label="field.label"
    @change="model = ($event.target as HTMLInputElement).files?.[0]"
  >
  <el-input
    v-else
    v-model="text"
    :type="inputType"
    :placeholder="field.none"
    :autocomplete="field.kind === 'password' ? 'new-password' : 'off'"
  />
</template>
