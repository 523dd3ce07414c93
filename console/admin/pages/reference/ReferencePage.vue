<script setup lang="ts">
import { computed } from 'vue';
import { useRoute } from 'vue-router';
import { t } from '../../../shared/language';
import FilterBar from '../../components/FilterBar.vue';
import PanelCard from '../../components/PanelCard.vue';
import WhenLoaded from '../../components/WhenLoaded.vue';
import type { Field } from '../../fields';
import { filtersIn } from '../../lib/filters';
import { useLoad } from '../../lib/load';
import RouteDetails from './RouteDetails.vue';
import { fetchRoutes, mentions } from './openapi';

const callers: Record<string, string> = {
  player: t('Player', '玩家'), backend: t('Backend', '后端'), operator: t('Operator', '管理端'), anyone: t('Anyone', '无需凭证'),
};

const page = useRoute();
const load = useLoad(fetchRoutes);

const services = computed(() => [...new Set(load.data?.map(({ service }) => service))].sort());
const filters = computed<Field[]>(() => [
  { key: 'words', kind: 'reference', label: t('Words', '关键词'), none: t('Path, summary or field', '路径、说明或字段') },
  { key: 'caller', kind: 'choice', label: t('Caller', '调用方'), options: Object.keys(callers), words: callers },
  { key: 'service', kind: 'choice', label: t('Service', '服务'), options: services.value },
]);

const groups = computed(() => {
  const { words = '', caller, service } = filtersIn(page.query, filters.value);
  const found = (load.data ?? []).filter((route) => mentions(route, words) && (!caller || route.caller === caller));
  return (service ? [service] : services.value)
    .map((name) => ({ name, routes: found.filter((route) => route.service === name) }))
    .filter(({ routes }) => routes.length > 0);
});
</script>

<template>
  <PanelCard :title="t('API reference', 'API 文档')">
    <template #actions><a href="/openapi.json" download>openapi.json</a></template>
    <p class="muted">
      {{ t(
        'Every HTTP route of this server. A player sends their token, and a backend or script an API key with the right shown, as “Authorization: Bearer”.',
        '本服务器的全部 HTTP 接口，说明为英文。玩家用令牌，后端或脚本用具备相应权限的 API 密钥，均通过“Authorization: Bearer”传递。',
      ) }}
    </p>
    <FilterBar :fields="filters" />
    <p v-if="load.data && groups.length === 0" class="muted">{{ t('No route matches. Try fewer words.', '没有符合条件的接口，请放宽筛选条件。') }}</p>
  </PanelCard>
  <WhenLoaded :load="load">
    <PanelCard v-for="{ name, routes } in groups" :key="name" :title="name">
      <div><RouteDetails v-for="route in routes" :key="route.method + route.path" :route="route" :caller="callers[route.caller]" /></div>
    </PanelCard>
  </WhenLoaded>
</template>
