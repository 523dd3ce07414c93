import { ref } from 'vue';
import { Refusal } from '../../shared/refusal';
import { api, caller } from '../api/client';
import type { Schema } from '../api/types';

export type Right = 'view' | 'campaigns' | 'finance' | 'own';

const APP_KEY = 'laisee.app';

export const apps = ref<Schema<'App'>[]>([]);

/** Only hides controls. The server enforces the rights. */
export const can = (right: Right) => caller.session?.rights.includes(right) ?? false;

export async function loadApps() {
  const found: Schema<'App'>[] = [];
  for (let page = 1; ; page++) {
    const { items, total } = await api.get('/apps', { page, page_size: 100 });
    found.push(...items);
    if (items.length === 0 || found.length >= Number(total)) break;
  }
  apps.value = found;
}

export async function enter(session: Schema<'SessionResponse'>) {
  await loadApps();
  const lastUsed = apps.value.find((app) => app.app_code === localStorage.getItem(APP_KEY));
  Object.assign(caller, { session, app: lastUsed?.app_code ?? session.app_code });
}

/** Enters with the browser's cookie, if it has one that is still good. */
export async function resume() {
  try {
    await enter(await api.get('/session'));
  } catch (error) {
    if (!(error instanceof Refusal && error.code === 'UNAUTHENTICATED')) throw error;
  }
}

/** Starts afresh, since the ids in the URL belong to the app that is being left. */
export function switchApp(code: string) {
  localStorage.setItem(APP_KEY, code);
  location.assign(import.meta.env.BASE_URL);
}

export async function signOut() {
  await api.delete('/session');
  location.assign(import.meta.env.BASE_URL);
}
