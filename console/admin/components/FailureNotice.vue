<script setup lang="ts">
import { Refusal } from '../../shared/refusal';
import { catalogue } from '../fields/catalogue';

defineProps<{ error: unknown }>();
</script>

<template>
  <el-alert type="error" show-icon :closable="false" :title="(error as Error).message">
    <template v-if="error instanceof Refusal && error.detail">
      <div>{{ error.detail }}</div>
      <small>{{ catalogue.request_id.label }}: {{ error.requestId }}</small>
    </template>
    <slot />
  </el-alert>
</template>
