// A capped service at three times its capacity: what it still serves, and whether its memory grows.
import { setTimeout as sleep } from 'node:timers/promises';
import { formatMs, formatNumber } from '../../core/format.ts';
import { startStack } from '../../runner/stack/stack.ts';
import { paths } from '../../target/contract.ts';
import { judge, type Size } from './figures.ts';
import { play } from './play.ts';
import { createSale, ENDLESS_STOCK, metric } from './sale.ts';
import { wrk } from './wrk.ts';

const MAX_GROWTH_PERCENT = 10;

const CAPPED = {
  'by its threads': { caps: { maxThreads: 50, maxQueueSize: 100, serviceTimeMs: 100 } },
  'by the hot row': { strategy: 'db-queue', caps: { maxThreads: 100_000, lockHoldTimeMs: 1.5 } },
};

async function overload(name: string, settings: Record<string, unknown>, { seconds, rounds }: Size): Promise<void> {
  const stack = await startStack({ settings });
  try {
    const { id } = await createSale(stack, { stock: ENDLESS_STOCK });
    const closedLoop = (time: number): ReturnType<typeof wrk> =>
      wrk('POST', stack.url + paths.orders(id), time, { connections: 100 });
    await closedLoop(1);
    const { requests, refused, seconds: took } = await closedLoop(seconds);
    const capacity = (requests - refused) / took;

    const loadSeconds = seconds * (rounds + 2);
    const memoryMiB: number[] = [];
    const watchMemory = async (): Promise<void> => {
      while (memoryMiB.length < rounds + 2) {
        await sleep(seconds * 1000);
        memoryMiB.push((await metric(stack.url, 'process_resident_memory_bytes')) / 2 ** 20);
      }
    };
    const [{ timeline, summary }] = await Promise.all([
      play(stack, Math.round(3 * capacity), loadSeconds, { stock: ENDLESS_STOCK, client: { timeout: '5s' } }),
      watchMemory(),
    ]);
    // What is served after the load has stopped does not count.
    const during = timeline.buckets.filter(({ startMs }) => startMs + timeline.bucketMs <= loadSeconds * 1000);
    const served =
      during.reduce((sum, bucket) => sum + bucket.served, 0) / ((during.length * timeline.bucketMs) / 1000);

    console.log(`Capped ${name}: capacity ${formatNumber(capacity)}/s, served ${formatNumber(served)}/s`);
    for (const [outcome, { count, latencyMs }] of Object.entries(summary.outcomes))
      console.log(
        `  ${outcome}: ${formatNumber(count)}, p50 ${formatMs(latencyMs.p50)}, p99 ${formatMs(latencyMs.p99)}`,
      );
    console.log(`  resident MiB every ${seconds} s: ${memoryMiB.map(formatNumber).join(', ')}`);
    judge('% of capacity served, at least 90', (100 * served) / capacity, served >= 0.9 * capacity);
    // The heap takes the first few seconds to reach its working size.
    const growth = 100 * (Math.max(...memoryMiB.slice(2)) / (memoryMiB[1] ?? NaN) - 1);
    judge(
      `% growth in memory after ${2 * seconds} s, under ${MAX_GROWTH_PERCENT}`,
      growth,
      growth < MAX_GROWTH_PERCENT,
    );
  } finally {
    await stack.stop();
  }
}

export async function benchOverload(size: Size): Promise<void> {
  for (const [name, settings] of Object.entries(CAPPED)) await overload(name, settings, size);
}
