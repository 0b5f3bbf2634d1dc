import { setTimeout as sleep } from 'node:timers/promises';
import { counters } from './metrics.ts';

const LOG_EVERY_MS = 10_000;

const failures = counters('failures', 'Store calls and timed jobs that failed.', 'task');
const loggedAtMs = new Map<string, number>();

/** Counts a failure that the service rides out. An outage logs a line now and then, never one for each request. */
export function noteFailure(task: string, error: unknown): void {
  failures(task).value++;
  if (performance.now() - (loggedAtMs.get(task) ?? -Infinity) < LOG_EVERY_MS) return;
  loggedAtMs.set(task, performance.now());
  console.error(`${task} failed: ${(error as Error).message}`);
}

/** Timed jobs. Each waits for its last run, and goes on after a failure. */
export class Jobs {
  private readonly stopping = new AbortController();
  private readonly loops: Promise<void>[] = [];

  every(intervalMs: number, task: string, run: () => Promise<unknown>): void {
    const { signal } = this.stopping;
    const loop = async (): Promise<void> => {
      while (!signal.aborted) {
        await run().catch((error) => noteFailure(task, error));
        await sleep(intervalMs, undefined, { signal }).catch(() => {});
      }
    };
    this.loops.push(loop());
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.loops);
  }
}
