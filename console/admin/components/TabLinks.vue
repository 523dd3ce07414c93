<script setup lang="ts">
defineProps<{ tabs: { title: string; path: string }[]; current: string }>();
</script>

<template>
  <nav>
    <router-link v-for="{ title, path } in tabs" :key="path" :to="path" :class="{ current: path === current }">
      {{ title }}
    </router-link>
  </nav>
</template>

<style scoped>
nav { display: flex; flex-wrap: wrap; gap: 0 24px; border-bottom: 1px solid var(--el-border-color); }
a { padding: 8px 0; margin-bottom: -1px; color: inherit; border-bottom: 2px solid transparent; }
a:hover { text-decoration: none; color: var(--el-color-primary); }
.current { color: var(--el-color-primary); border-color: currentColor; font-weight: 600; }
</style>
