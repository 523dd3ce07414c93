<script setup lang="ts">
import english from 'element-plus/es/locale/lang/en';
import chinese from 'element-plus/es/locale/lang/zh-cn';
import { computed, watch, watchEffect } from 'vue';
import { useRoute } from 'vue-router';
import { language, t } from '../shared/language';
import logo from '../shared/packet.svg';
import { caller } from './api/client';
import DownloadDialog from './components/DownloadDialog.vue';
import FormDialog from './components/FormDialog.vue';
import TabLinks from './components/TabLinks.vue';
import TopBar from './components/TopBar.vue';
import WhenLoaded from './components/WhenLoaded.vue';
import { currentForm } from './lib/form';
import { useLoad } from './lib/load';
import { can, resume } from './lib/session';
import SignInPage from './pages/SignInPage.vue';
import { type Area, areas } from './routes';

const route = useRoute();

let started: Promise<void> | undefined;
const start = useLoad(async () => {
  await (started ??= resume()).catch((error: unknown) => {
    started = undefined;
    throw error;
  });
  return true;
});

const pagesOf = ({ pages }: Area) => pages.filter(({ right }) => can(right ?? 'view'));
const isHere = ({ path }: { path: string }) => route.path === path || route.path.startsWith(`${path}/`);
const area = computed(() => areas.find(({ pages }) => pages.some(isHere)));
const page = computed(() => area.value?.pages.find(isHere));

watchEffect(() => (document.title = page.value ? `${page.value.title} · laisee` : 'laisee'));
// A form belongs to the page, and the operator, that opened it.
watch([() => route.path, () => caller.session], () => (currentForm.value = undefined));
</script>

<template>
  <el-config-provider :locale="language === 'zh' ? chinese : english">
    <div v-if="caller.session" class="shell">
      <nav class="areas" :aria-label="t('Areas', '主菜单')">
        <strong><img :src="logo" alt="" width="26">laisee</strong>
        <router-link v-for="each in areas" :key="each.title" :to="pagesOf(each)[0].path" :class="{ current: each === area }">
          {{ each.title }}
        </router-link>
      </nav>
      <div>
        <TopBar />
        <main class="stack">
          <TabLinks v-if="area && page && area.pages.length > 1" :tabs="pagesOf(area)" :current="page.path" />
          <router-view :key="route.path" />
        </main>
      </div>
      <FormDialog v-if="currentForm" :form="currentForm" />
      <DownloadDialog />
    </div>
    <main v-else class="entrance stack">
      <h1><img :src="logo" alt="" width="36">laisee</h1>
      <WhenLoaded :load="start"><SignInPage /></WhenLoaded>
    </main>
  </el-config-provider>
</template>

<style scoped>
.shell { display: grid; grid-template-columns: 168px minmax(0, 1fr); min-height: 100vh; }
.areas { display: flex; flex-direction: column; gap: 2px; padding: 12px 10px; background: #1f2430; color: white; }
.areas a { padding: 9px 12px; border-radius: 6px; color: #c9cedb; text-decoration: none; }
.areas a:hover, .areas .current { background: #353c4e; color: white; }
.areas strong { padding: 0 8px 12px; font-size: 20px; }
strong, h1 { display: flex; align-items: center; gap: 8px; }
main { padding: 16px 24px 32px; }
.entrance { max-width: 380px; margin: 12vh auto 0; }
h1 { justify-content: center; margin: 0; }
@media (max-width: 760px) {
  .shell { display: block; }
  .areas { flex-flow: row wrap; }
}
</style>
