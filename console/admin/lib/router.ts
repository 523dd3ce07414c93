import { createRouter, createWebHistory } from 'vue-router';

/** Apart from routes.ts, which fills it, so that pages can navigate without importing each other. */
export const router = createRouter({ history: createWebHistory(import.meta.env.BASE_URL), routes: [] });
