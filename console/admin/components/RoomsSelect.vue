<script setup lang="ts">
import { t } from '../../shared/language';
import { api } from '../api/client';
import { useLoad } from '../lib/load';

const model = defineModel<string[]>({ required: true });

// A room that is not among these can still be typed.
const rooms = useLoad(() => api.get('/rooms', { page_size: 100 }));

/** Takes a spreadsheet's column or row, which the input would join into one name. */
function paste(event: ClipboardEvent) {
  const ids = (event.clipboardData?.getData('text') ?? '').split(/[\n\t,，]/).map((id) => id.trim()).filter(Boolean);
  if (ids.length < 2) return;
  event.preventDefault();
  model.value = [...new Set([...model.value, ...ids])];
}
</script>

<template>
  <el-select
    v-model="model"
    multiple
    filterable
    allow-create
    default-first-option
    clearable
    collapse-tags
    :max-collapse-tags="12"
    :reserve-keyword="false"
    :placeholder="t('Pick, type, or paste a list', '选择、输入或粘贴一列房间 ID')"
    @paste="paste"
  >
    <el-option v-for="{ room_id } in rooms.data?.items" :key="room_id" :value="room_id" />
  </el-select>
</template>
