<script setup lang="ts">
import { computed, reactive, ref, shallowRef } from 'vue';
import { useRoute, useRouter } from 'vue-router';
import { otherLanguage, switchLanguage, t } from '../../shared/language';
import { api } from '../api/client';
import FailureNotice from '../components/FailureNotice.vue';
import PanelCard from '../components/PanelCard.vue';
import { catalogue } from '../fields/catalogue';
import { enter } from '../lib/session';

const route = useRoute();
const router = useRouter();

// The one-time link has its token after the #, where no log sees it.
const token = computed(() => (route.path === '/setup' ? route.hash.slice(1) : ''));
const title = computed(() => (token.value ? t('Set up the first owner', '创建首位所有者') : t('Sign in', '登录')));
const account = reactive({ name: '', password: '' });
const busy = ref(false);
const error = shallowRef<unknown>();

async function signIn() {
  if (!token.value) return enter(await api.post('/session', account));
  const session = await api.post('/setup', { ...account, token: token.value });
  await router.replace('/');
  await enter(session);
}

async function submit() {
  busy.value = true;
  error.value = await signIn().catch((refusal: unknown) => refusal);
  busy.value = false;
}
</script>

<template>
  <PanelCard :title="title">
    <template #actions><el-button link @click="switchLanguage">{{ otherLanguage }}</el-button></template>
    <el-form label-position="top" @submit.prevent="submit">
      <el-form-item :label="t('Name', '用户名')">
        <el-input v-model.trim="account.name" autocomplete="username" autofocus required />
      </el-form-item>
      <el-form-item :label="catalogue.password.label">
        <el-input v-model="account.password" type="password" :autocomplete="token ? 'new-password' : 'current-password'" required />
        <small v-if="token" class="hint">{{ catalogue.password.hint }}</small>
      </el-form-item>
      <div class="stack">
        <FailureNotice v-if="error" :error="error" />
        <el-button type="primary" native-type="submit" :loading="busy">{{ title }}</el-button>
        <small v-if="!token" class="hint">
          {{ t('No account yet? Open the link that the server printed at its start.', '还没有账号？请打开服务器启动时打印的链接。') }}
          {{ t('Lost your password? Ask an owner, or run:', '忘记密码？请联系所有者，或运行：') }}
          <code>laisee reset-password NAME</code>
        </small>
      </div>
    </el-form>
  </PanelCard>
</template>
