import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Repeats `attempt` until it stops throwing, and returns its result. In the end, throws its last error. */
export async function eventually(attempt, { timeoutMs = 15_000, intervalMs = 50 } = {}) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(intervalMs);
    }
  }
}

/** Sleeps until an instant has passed. The server runs on this machine, so it has the same clock. */
export async function sleepPast(epochMs) {
  while (Date.now() <= epochMs) await sleep(epochMs - Date.now() + 1);
}

/** Waits out the last half minute of a UTC day, so that a test of a daily limit stays within one day. */
export async function awayFromMidnight() {
  const midnight = new Date().setUTCHours(24, 0, 0, 0);
  if (midnight - Date.now() < 30_000) await sleepPast(midnight);
}
