import { ref, shallowReactive, watchEffect } from 'vue';

export interface Load<T> {
  data?: T;
  error?: unknown;
  busy: boolean;
}

const POLL_MS = 1000;
const generation = ref(0);

/** Reloads everything on the page. */
export function refresh() {
  generation.value++;
}

/** Runs `fetchData`: again when what it read changes, on `refresh`, and each second that `pollWhile` holds. */
export function useLoad<T>(fetchData: () => Promise<T>, pollWhile?: (data: T) => boolean) {
  const load = shallowReactive<Load<T>>({ busy: true });
  watchEffect((onCleanup) => {
    void generation.value;
    let current = true;
    onCleanup(() => (current = false));
    async function attempt() {
      const outcome = await fetchData().then(
        (data) => ({ data, error: undefined }),
        (error: unknown) => ({ data: undefined, error }),
      );
      // A slow answer must not replace a newer one.
      if (!current) return;
      Object.assign(load, outcome, { busy: false });
      if (outcome.data && pollWhile?.(outcome.data)) setTimeout(() => current && attempt(), POLL_MS);
    }
    load.busy = true;
    attempt();
  });
  return load;
}
