<script setup lang="ts">
import type { Values } from '../api/types';
import type { Action } from '../lib/list';
import { can } from '../lib/session';

const { row = {} } = defineProps<{ actions?: Action[]; row?: Values; link?: boolean }>();

const offered = (action: Action) => can(action.right) && (action.when?.(row) ?? true);
</script>

<template>
  <el-button
    v-for="action in actions?.filter(offered)"
    :key="action.label"
    :type="action.danger ? 'danger' : 'primary'"
    :link="link"
    :plain="!link && (action.danger || actions!.length > 1)"
    @click="action.run(row)"
  >
    {{ action.label }}
  </el-button>
</template>
