<script setup lang="ts">
import { api } from '../api/client';
import { useLoad } from '../lib/load';

const model = defineModel<string>();

// An asset that is not among these can still be typed.
const assets = useLoad(() => api.get('/assets', { page_size: 100 }));
</script>

<template>
  <el-select v-model="model" filterable allow-create default-first-option clearable>
    <el-option v-for="{ asset } in assets.data?.items" :key="asset" :value="asset" />
  </el-select>
</template>
