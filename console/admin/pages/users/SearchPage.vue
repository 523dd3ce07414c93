<script setup lang="ts">
import { computed, ref } from 'vue';
import { useRoute, useRouter } from 'vue-router';
import { t } from '../../../shared/language';
import type { Request } from '../../api/types';
import DataList from '../../components/DataList.vue';
import FilterBar from '../../components/FilterBar.vue';
import PanelCard from '../../components/PanelCard.vue';
import { resolve } from '../../fields';
import { catalogue } from '../../fields/catalogue';
import { filtersIn } from '../../lib/filters';
import { foundEntries } from './entries';

const route = useRoute();
const router = useRouter();

const userId = ref('');
const filters = resolve<Request<'get', '/wallet/entries'>>([{ key: 'transaction_id', none: '' }, { key: 'command_id', none: '' }]);
const ids = computed(() => filtersIn(route.query, filters));
</script>

<template>
  <div class="halves">
    <PanelCard :title="t('Find a user', '查找用户')">
      <p class="muted">{{ t('Balances, entries, packets, codes, tasks, payouts and blocks.', '查看余额、流水、红包、礼包码、任务、发放和封禁。') }}</p>
      <form class="search" @submit.prevent="router.push(`/users/${userId}`)">
        <el-input v-model.trim="userId" :aria-label="catalogue.user_id.label" :placeholder="t('User id, in digits', '用户 ID（数字）')" pattern="[0-9]+" required />
        <el-button type="primary" native-type="submit">{{ t('Open', '查看') }}</el-button>
      </form>
    </PanelCard>
    <PanelCard :title="t('Find a transaction', '查找交易')"><FilterBar :fields="filters" /></PanelCard>
  </div>
  <DataList v-if="Object.keys(ids).length > 0" :title="t('Entries', '流水')" :list="foundEntries" :fixed="ids" />
</template>
