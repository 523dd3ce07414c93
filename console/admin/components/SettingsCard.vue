<script setup lang="ts">
import { EDIT } from '../lib/actions';
import { useLoad } from '../lib/load';
import type { Settings } from '../lib/settings';
import ActionButtons from './ActionButtons.vue';
import FactList from './FactList.vue';
import PanelCard from './PanelCard.vue';
import WhenLoaded from './WhenLoaded.vue';

const { settings, title } = defineProps<{ settings: Settings; title: string }>();

const load = useLoad(settings.fetch);
const edit = { label: EDIT, right: settings.right, run: () => settings.edit(title, load.data!) };
</script>

<template>
  <PanelCard :title="title">
    <template #actions><ActionButtons v-if="load.data" :actions="[edit]" /></template>
    <WhenLoaded v-slot="{ data }" :load="load"><FactList :fields="settings.fields" :row="data" hints /></WhenLoaded>
  </PanelCard>
</template>
