<script setup lang="ts">
import { t } from '../../../shared/language';
import type { Section } from './openapi';

/** In an answer nearly every field is always there, so only a request's are marked as required. */
defineProps<{ section: Section; isRequest?: boolean }>();
</script>

<template>
  <table>
    <caption>{{ section.title }} <small class="muted">{{ section.type }}</small></caption>
    <tbody>
      <tr v-for="(row, index) in section.rows" :key="index">
        <th scope="row" :style="{ paddingLeft: `${row.depth * 16}px` }">
          <code>{{ row.name }}</code> <small v-if="isRequest && row.required" class="required">{{ t('required', '必填') }}</small>
        </th>
        <td class="muted type"><code>{{ row.type }}</code></td>
        <td>{{ row.description }} <small class="muted">{{ row.limits }}</small></td>
      </tr>
    </tbody>
  </table>
</template>

<style scoped>
table { width: 100%; table-layout: fixed; border-collapse: collapse; font-size: 13px; }
caption { padding-bottom: 4px; font-size: 14px; font-weight: 600; text-align: left; }
caption small, th { font-weight: 400; }
th, td { padding: 4px 12px 4px 0; text-align: left; vertical-align: baseline; overflow-wrap: anywhere; border-top: 1px solid var(--el-border-color-lighter); }
th { width: 27%; }
.type { width: 20%; }
.required { color: var(--el-color-danger); }
</style>
