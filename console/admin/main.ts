import {
  ElAlert, ElButton, ElCard, ElConfigProvider, ElDatePicker, ElDialog, ElForm, ElFormItem, ElInput, ElInputTag,
  ElOption, ElPagination, ElProgress, ElSelect, ElSkeleton, ElSwitch, ElTag,
} from 'element-plus';
import 'element-plus/dist/index.css';
import { createApp } from 'vue';
import App from './App.vue';
import { router } from './lib/router';
import { routes } from './routes';
import './style.css';

routes.forEach((route) => router.addRoute(route));

const app = createApp(App).use(router);
[
  ElAlert, ElButton, ElCard, ElConfigProvider, ElDatePicker, ElDialog, ElForm, ElFormItem, ElInput, ElInputTag,
  ElOption, ElPagination, ElProgress, ElSelect, ElSkeleton, ElSwitch, ElTag,
].forEach((component) => app.use(component));
app.mount(document.body);
