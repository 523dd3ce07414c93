<script setup lang="ts">
import { t } from '../../shared/language';
import { api } from '../api/client';
import type { Schema } from '../api/types';
import PanelCard from '../components/PanelCard.vue';
import { useLoad } from '../lib/load';
import { can } from '../lib/session';

const { assets } = defineProps<{ assets: Schema<'AssetTotal'>[] }>();

const steps = useLoad(async () => {
  const one = { page_size: 1 };
  if ((await api.get('/activity/red-packets', one)).total) return [];
  const [{ config }, rooms, keys] = await Promise.all([
    api.get('/activity/red-packets/config'),
    api.get('/rooms', one),
    can('own') ? api.get('/token-keys', one) : undefined,
  ]);
  const keyStep = keys && {
    text: t('Add the key that signs your players’ tokens', '添加玩家令牌的验签密钥'),
    path: '/integration/token-keys',
    done: keys.total,
  };
  return [
    ...(keyStep ? [keyStep] : []),
    {
      text: t('Turn packets on, with tiers and a daily limit', '启用红包，设置档位和每日次数'),
      path: '/packets/settings',
      done: config?.enabled && config.daily_send_limit,
    },
    {
      text: t('Register a room, or set a default region', '登记房间，或设置默认区域'),
      path: '/integration/rooms',
      done: rooms.total || config?.default_region_id,
    },
    {
      text: t('Give a player coins, from your backend or with an adjustment', '通过后端入账或调账，给玩家发放金币'),
      path: '/users',
      done: assets.some(({ asset, issued }) => asset === 'COIN' && issued),
    },
  ];
});
</script>

<template>
  <PanelCard v-if="steps.data?.length" :title="t('Before the first packet', '发出第一个红包之前')">
    <ol>
      <li v-for="{ text, path, done } in steps.data" :key="path">
        <router-link :to="path">{{ text }}</router-link>
        <el-tag v-if="done" type="success" size="small" disable-transitions>{{ t('Done', '已完成') }}</el-tag>
      </li>
      <li>{{ t('Send it from your app:', '在应用中发送：') }} <code>POST /api/v1/rooms/{room_id}/red-packets</code></li>
    </ol>
  </PanelCard>
</template>

<style scoped>
ol { margin: 0; padding-left: 20px; line-height: 2.2; }
a { margin-right: 8px; }
</style>
