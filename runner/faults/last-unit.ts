import { withDatabase } from '../stack/clients.ts';
import type { Stack } from '../stack/stack.ts';
import { saleDatabases, unitsLeft } from './service-admin.ts';
import { pause } from './waiting.ts';

const POLL_MS = { least: 5, most: 100 };

/** Resolves when the next look would come after a sale's last unit, or when the run ends. */
export async function lastUnit(stack: Stack, saleId: string, ended: AbortSignal): Promise<void> {
  const seen = new AbortController();
  const done = AbortSignal.any([ended, seen.signal]);
  const watch = ({ url, name }: { url: string; name: string }): Promise<void> =>
    withDatabase(url, async (connection) => {
      for (let before: number | undefined; !done.aborted;) {
        const left = await unitsLeft(connection, name, saleId);
        const soldSinceLastLook = before === undefined || before === Infinity ? 0 : before - left;
        if (left <= Math.max(1, soldSinceLastLook)) seen.abort();
        before = left;
        await pause(Math.min(POLL_MS.most, POLL_MS.least + left), done);
      }
    });
  await Promise.race(
    saleDatabases(stack).map(async (database) => {
      // Another fault may take the database away meanwhile.
      while (!done.aborted) await watch(database).catch(() => pause(POLL_MS.most, done));
    }),
  );
}
