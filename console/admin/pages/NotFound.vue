<script setup lang="ts">
import { t } from '../../shared/language';
import PanelCard from '../components/PanelCard.vue';
</script>

<template>
  <PanelCard :title="t('There is no such page', '页面不存在')">
    <router-link to="/">{{ t('Go to the overview', '返回概览') }}</router-link>
  </PanelCard>
</template>
