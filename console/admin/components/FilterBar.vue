<script setup lang="ts">
import { ref, watchEffect } from 'vue';
import { useRoute, useRouter } from 'vue-router';
import { t } from '../../shared/language';
import type { Values } from '../api/types';
import { type Field, applicable } from '../fields';
import { problemsWith } from '../fields/validate';
import { filtersIn } from '../lib/filters';
import { refresh } from '../lib/load';
import FieldInput from './FieldInput.vue';

const { fields } = defineProps<{ fields: Field[] }>();
const route = useRoute();
const router = useRouter();

const values = ref<Values>({});
const problems = ref<Record<string, string>>({});
watchEffect(() => (values.value = filtersIn(route.query, fields)));

async function search(wanted: Values) {
  values.value = wanted;
  problems.value = problemsWith(applicable(fields, wanted), wanted);
  if (Object.keys(problems.value).length > 0) return;
  const query = { ...filtersIn(wanted, fields), page_size: route.query.page_size };
  const unchanged = await router.push({ query });
  if (unchanged) refresh();
}
</script>

<template>
  <el-form class="filters" label-position="top" role="search" @submit.prevent="search(values)">
    <el-form-item
      v-for="field in applicable(fields, values)"
      :key="field.key"
      :label="field.label"
      :error="problems[field.key]"
      :class="`for-${field.kind}`"
    >
      <FieldInput v-model="values[field.key]" :field="{ none: t('Any', '全部'), ...field }" />
    </el-form-item>
    <div>
      <el-button type="primary" plain native-type="submit">{{ t('Search', '查询') }}</el-button>
      <el-button text @click="search({})">{{ t('Clear', '清空') }}</el-button>
    </div>
  </el-form>
</template>

<style scoped>
.filters { display: flex; flex-wrap: wrap; gap: 10px 12px; align-items: end; }
.el-form-item { width: 150px; margin: 0; }
.for-time, .for-reference { width: 190px; }
</style>
