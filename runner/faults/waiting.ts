import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_EVERY_MS = 100;

/** Waits, and returns early with no error when the signal aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(Math.max(0, ms), undefined, { signal }).catch(() => {});
}

/** Tries until it works, since another fault may be in the way. Past the limit, the last error is thrown. */
export async function persist<T>(limitMs: number, attempt: () => Promise<T>): Promise<T> {
  const deadlineMs = Date.now() + limitMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() >= deadlineMs) throw error;
      await sleep(RETRY_EVERY_MS);
    }
  }
}
