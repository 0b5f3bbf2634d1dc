import type { Connection } from 'mysql2/promise';
import { withDatabase } from '../stack/clients.ts';
import type { Stack } from '../stack/stack.ts';
import { saleDatabases, unitsLeft } from './service-admin.ts';
import { pause } from './waiting.ts';

const POLL_MS = { least: 5, most: 100 };

/** Looks more often as the stock runs down, and returns when the next look would come after the last unit. */
async function watchStock(look: () => Promise<number>, done: AbortSignal): Promise<void> {
  let last = { left: Infinity, atMs: 0 };
  while (!done.aborted) {
    const now = { left: await look(), atMs: performance.now() };
    const soldPerMs = last.left === Infinity ? 0 : (last.left - now.left) / (now.atMs - last.atMs);
    if (now.left <= Math.max(1, soldPerMs * POLL_MS.least)) return;
    last = now;
    await pause(Math.min(POLL_MS.most, POLL_MS.least + now.left / Math.max(1, 2 * soldPerMs)), done);
  }
}

/** Resolves as the first of the sales is about to sell out, or when the run ends. */
export async function lastUnit(stack: Stack, saleIds: string[], ended: AbortSignal): Promise<void> {
  const seen = new AbortController();
  const done = AbortSignal.any([ended, seen.signal]);
  await Promise.race(
    saleDatabases(stack).map(async ({ url, name }) => {
      const watch = (connection: Connection): Promise<void> =>
        watchStock(() => unitsLeft(connection, name, saleIds), done).then(() => seen.abort());
      // Another fault may take the database away meanwhile.
      while (!done.aborted) await withDatabase(url, watch).catch(() => pause(POLL_MS.most, done));
    }),
  );
}
