<script setup lang="ts">
import type { Values } from '../api/types';
import { type Field, applicable } from '../fields';
import FieldValue from './FieldValue.vue';

/** `large` is for headline figures. */
defineProps<{ fields: Field[]; row: Values; large?: boolean; hints?: boolean }>();
</script>

<template>
  <dl :class="{ large }">
    <div v-for="field in applicable(fields, row)" :key="field.key">
      <dt class="muted">{{ field.label }}</dt>
      <dd>
        <FieldValue :field="field" :row="row" />
        <small v-if="hints && field.hint" class="hint">{{ field.hint }}</small>
      </dd>
    </div>
  </dl>
</template>

<style scoped>
dl { display: grid; grid-template-columns: repeat(auto-fill, minmax(260px, 1fr)); gap: 16px 24px; margin: 0; }
dd { margin: 2px 0 0; overflow-wrap: anywhere; }
.large { display: flex; flex-wrap: wrap; column-gap: 16px; }
.large div { flex: auto; }
.large dd { font-size: 24px; font-weight: 600; }
</style>
