<script setup lang="ts">
import { computed } from 'vue';
import { useRoute } from 'vue-router';
import { t } from '../../../shared/language';
import { grouped } from '../../../shared/numbers';
import { api } from '../../api/client';
import ActionButtons from '../../components/ActionButtons.vue';
import DataList from '../../components/DataList.vue';
import FactList from '../../components/FactList.vue';
import PanelCard from '../../components/PanelCard.vue';
import WhenLoaded from '../../components/WhenLoaded.vue';
import { resolve } from '../../fields';
import { created } from '../../fields/catalogue';
import { listOf } from '../../lib/list';
import { useLoad } from '../../lib/load';
import { type Grant, grantActions, hasRun, isRunning, pays, progress, rows, skipped, status, totals } from './grants';

const { id } = defineProps<{ id: string }>();
const route = useRoute();

const load = useLoad(async () => (await api.get('/grants/{grant_id}', { grant_id: id })).grant!, isRunning);

const figures = resolve<Grant>([
  rows,
  { ...totals, when: pays },
  { key: 'error_count', kind: 'number', label: t('Bad lines', '错误行数'), when: (grant) => !hasRun(grant) },
  { ...progress, when: hasRun },
  { key: 'paid', kind: 'rewards', label: t('Paid', '已发放'), when: (grant) => pays(grant) && hasRun(grant) },
  { ...skipped, when: hasRun },
]);

const facts = resolve<Grant>([
  status, { key: 'grant_id', label: 'ID', link: undefined }, { key: 'label', when: pays }, { key: 'reason', when: pays }, 'actor', created,
  { key: 'finished_at_ms', kind: 'time', label: t('Finished', '完成时间'), when: hasRun },
]);

function warningsOf(grant: Grant) {
  const [repeated, ignored] = [grouped(grant.repeated_rows), grant.ignored_columns.join(', ')];
  return [
    route.query.sent_before && t('These rows were sent before, and this is that earlier upload. ', '相同内容此前已上传，这里显示的是之前的记录。')
      + (pays(grant) ? t('To pay them twice on purpose, give a repeat key.', '如确需再次发放，请在上传时填写重复发放标识。') : ''),
    ignored && t(`These columns were not read: ${ignored}.`, `以下列未被读取：${ignored}。`),
    grant.status === 'invalid' && t('A file with a bad line cannot be run. Correct the lines below, and upload it again.', '文件有错误行，无法执行。请修正下列各行后重新上传。'),
    pays(grant) && grant.repeated_rows && t(
      `Rows that repeat an earlier row’s user, asset and star: ${repeated}. Each of them is paid.`,
      `有 ${repeated} 行的用户、资产和明星与前面的行相同，每一行都会发放。`,
    ),
  ].filter(Boolean) as string[];
}

/** A file with bad lines never runs, so it has those or skipped rows, and never both. */
const problems = computed(() => {
  const grant = load.data;
  return grant?.error_count
    ? { title: t('Bad lines', '错误行'), count: grant.error_count, listed: grant.errors }
    : { title: t('Skipped rows', '跳过的行'), count: grant?.skipped_count ?? 0, listed: grant?.skipped ?? [] };
});

const problemsTitle = computed(() => {
  const { title, count, listed } = problems.value;
  const [first, all] = [grouped(listed.length), grouped(count)];
  return listed.length < Number(count) ? t(`${title}: the first ${first} of ${all}`, `${title}（共 ${all} 行，仅列出前 ${first} 行）`) : title;
});

const lines = listOf(() => problems.value.listed, {
  name: `lines-${id}`,
  columns: [{ key: 'line', kind: 'id', label: t('Line', '行号') }, { key: 'message', label: t('Problem', '问题') }],
});
</script>

<template>
  <WhenLoaded v-slot="{ data }" :load="load">
    <PanelCard :title="data.name || id">
      <template #actions><ActionButtons :actions="grantActions" :row="data" /></template>
      <el-alert v-for="warning in warningsOf(data)" :key="warning" type="warning" show-icon :closable="false" :title="warning" />
      <p v-if="data.status === 'ready'" class="muted">{{ t('This is a preview. Nothing changes until it is run.', '当前为预览，执行后才会生效。') }}</p>
      <FactList :fields="figures" :row="data" large />
      <FactList :fields="facts" :row="data" />
    </PanelCard>
    <DataList v-if="problems.count" :title="problemsTitle" :list="lines" />
  </WhenLoaded>
</template>
