import { createApp } from 'vue';
import LiveRoom from './LiveRoom.vue';
import './style.css';

createApp(LiveRoom).mount(document.body);
