<script setup lang="ts">
import { ElMessage } from 'element-plus';
import { otherLanguage, switchLanguage, t } from '../../shared/language';
import { caller } from '../api/client';
import { wordFor } from '../fields/words';
import { apps, signOut, switchApp } from '../lib/session';
import { switchZone, zone, zones } from '../lib/time';
import { changePassword } from '../pages/access/operators';

const leave = () => signOut().catch((error: Error) => ElMessage.error(error.message));
</script>

<template>
  <header class="spread">
    <div class="pickers">
      <label>
        {{ t('App', '应用') }}
        <el-select :model-value="caller.app" @change="switchApp">
          <el-option v-for="app in apps" :key="app.app_code" :value="app.app_code" :label="app.name || app.app_code" />
        </el-select>
      </label>
      <label>
        {{ t('Time zone', '时区') }}
        <el-select :model-value="zone" filterable default-first-option :persistent="false" @change="switchZone">
          <el-option v-for="name in zones" :key="name" :value="name" />
        </el-select>
      </label>
    </div>
    <div>
      <span v-if="caller.session?.operator" class="muted who">
        {{ caller.session.operator.name }} · {{ wordFor(caller.session.operator.role) }}
      </span>
      <el-button link @click="switchLanguage">{{ otherLanguage }}</el-button>
      <el-button link @click="changePassword">{{ t('Password', '修改密码') }}</el-button>
      <el-button link @click="leave">{{ t('Sign out', '退出') }}</el-button>
    </div>
  </header>
</template>

<style scoped>
header { padding: 10px 24px; background: white; border-bottom: 1px solid var(--el-border-color-light); }
.pickers, label { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.pickers { column-gap: 20px; color: var(--el-text-color-secondary); }
.el-select { width: 190px; }
.who { margin-right: 16px; vertical-align: middle; }
</style>
