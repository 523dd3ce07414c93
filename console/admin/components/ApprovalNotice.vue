<script setup lang="ts">
import { t } from '../../shared/language';
import type { Refusal } from '../../shared/refusal';
import { APPROVAL_QUEUE } from '../fields/catalogue';

const { refusal } = defineProps<{ refusal: Refusal }>();

const id = refusal.detail.match(/apr_\w+/)?.[0];
</script>

<template>
  <el-alert type="info" show-icon :closable="false" :title="refusal.message">
    <p>
      {{ t(
        'This is more than one person may do in a day. Nothing has changed yet: it is carried out when another operator approves it.',
        '此操作超出单人每日额度，目前尚未生效，另一位管理员批准后将自动执行。',
      ) }}
    </p>
    <router-link :to="APPROVAL_QUEUE">{{ t('See the queue', '查看审批队列') }}</router-link> · <span class="reference">{{ id }}</span>
  </el-alert>
</template>
