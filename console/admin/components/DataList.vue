<script setup lang="ts">
import { computed } from 'vue';
import { useRoute, useRouter } from 'vue-router';
import { t } from '../../shared/language';
import { grouped } from '../../shared/numbers';
import type { Values } from '../api/types';
import type { Field } from '../fields';
import { isTime } from '../fields/format';
import { exportList } from '../lib/downloads';
import { filtersIn } from '../lib/filters';
import type { List } from '../lib/list';
import { useLoad } from '../lib/load';
import { zone } from '../lib/time';
import ActionButtons from './ActionButtons.vue';
import DataTable from './DataTable.vue';
import FilterBar from './FilterBar.vue';
import PanelCard from './PanelCard.vue';
import WhenLoaded from './WhenLoaded.vue';

/** `fixed` has the values that the page decides, such as its user. They get no filter or column. */
const { list, fixed = {} } = defineProps<{ list: List; title: string; fixed?: Values }>();
const route = useRoute();
const router = useRouter();

const free = (fields: Field[]) => fields.filter(({ key }) => !(key in fixed));
const filters = free(list.filters);
const columns = free(list.columns);

const chosen = computed(() => filtersIn(route.query, filters));
const paging = computed(() => ({ page: Number(route.query.page) || 1, page_size: Number(route.query.page_size) || 20 }));
const turn = (change: Record<string, number>) => router.push({ query: { ...route.query, ...change } });

const load = useLoad(
  () => list.fetchPage({ ...chosen.value, ...fixed, ...paging.value }),
  ({ rows }) => rows.some((row) => list.pollWhile?.(row)),
);

const empty = computed(() =>
  Object.keys(chosen.value).length > 0 ? t('Nothing matches. Try fewer filters.', '没有符合条件的记录，请放宽筛选条件。') : list.empty,
);
</script>

<template>
  <PanelCard :title="title">
    <template #actions>
      <el-button :disabled="!load.data?.total" @click="exportList(list, { ...chosen, ...fixed })">
        {{ t('Export CSV', '导出 CSV') }}
      </el-button>
      <ActionButtons :actions="list.actions" :row="fixed" />
    </template>
    <FilterBar v-if="filters.length > 0" :fields="filters" />
    <WhenLoaded v-slot="{ data }" :load="load">
      <DataTable :columns="columns" :rows="data.rows" :actions="list.rowActions" :empty="empty" />
      <footer v-if="data.total > 0" class="spread">
        <span class="muted">
          {{ t(`${grouped(data.total)} in all`, `共 ${grouped(data.total)} 条`) }}
          <template v-if="columns.some(isTime)">· {{ t(`Times in ${zone}`, `时区 ${zone}`) }}</template>
        </span>
        <el-pagination
          v-if="data.total > Math.min(20, paging.page_size) || paging.page > 1"
          layout="sizes, prev, pager, next"
          :total="data.total"
          :page-sizes="[20, 50, 100]"
          :current-page="paging.page"
          :page-size="paging.page_size"
          @update:current-page="turn({ page: $event })"
          @update:page-size="turn({ page: 1, page_size: $event })"
        />
      </footer>
    </WhenLoaded>
  </PanelCard>
</template>
