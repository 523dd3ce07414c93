<script setup lang="ts">
import { ref } from 'vue';
import FieldTable from './FieldTable.vue';
import type { Route } from './openapi';

defineProps<{ route: Route; caller: string }>();

const tones: Record<string, 'success' | 'warning' | 'danger'> = { GET: 'success', PUT: 'warning', DELETE: 'danger' };

// All the routes together have thousands of fields, so a route's tables are made when it is opened.
const open = ref(false);
</script>

<template>
  <details @toggle="open = ($event.target as HTMLDetailsElement).open">
    <summary>
      <el-tag :type="tones[route.method]" disable-transitions>{{ route.method }}</el-tag>
      <span><code>{{ route.path }}</code> <span class="hint">{{ route.summary }}</span></span>
      <small class="muted">{{ [caller, route.right].filter(Boolean).join(' · ') }}</small>
    </summary>
    <div v-if="open" class="stack">
      <FieldTable v-for="section in route.request" :key="section.title" :section="section" is-request />
      <FieldTable v-for="section in route.answers" :key="section.title" :section="section" />
    </div>
  </details>
</template>

<style scoped>
details { border-top: 1px solid var(--el-border-color-lighter); }
summary { display: grid; grid-template-columns: 64px minmax(0, 1fr) auto; gap: 12px; align-items: baseline; padding: 8px; }
summary:hover, [open] summary { background: var(--el-fill-color-light); }
code { font-size: 13px; overflow-wrap: anywhere; }
.stack { padding: 12px 8px 20px 84px; }
@media (max-width: 760px) { .stack { padding-left: 8px; } }
</style>
