<script setup lang="ts">
defineProps<{ title: string }>();
</script>

<template>
  <el-card shadow="never" body-class="stack" role="region" :aria-label="title">
    <header class="spread">
      <h2>{{ title }}</h2>
      <div><slot name="actions" /></div>
    </header>
    <slot />
  </el-card>
</template>

<style scoped>
header { min-height: 32px; }
</style>
