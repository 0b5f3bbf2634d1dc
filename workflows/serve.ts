import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../core/errors.ts';
import { type StackOptions, startStack } from '../runner/stack/stack.ts';

const WATCH_EVERY_MS = 250;

export interface Serving {
  url: string;
  /** Present where several processes listen with no nginx in front. */
  urls?: string[];
  adminToken: string;
  /** Present for the stores that Stampede started itself. */
  redisUrl?: string;
  mysqlUrl?: string;
}

/** Keeps the reference service and its stores up until the signal aborts. A store may die, as users try that. */
export async function serve(options: StackOptions, onReady: (serving: Serving) => void): Promise<void> {
  const stack = await startStack(options);
  try {
    options.progress?.say(`Serving ${stack.description}. Ctrl-C stops it and removes its data.`);
    onReady({
      url: stack.url,
      ...(stack.urls.length > 1 && { urls: stack.urls }),
      adminToken: stack.adminToken,
      ...(!options.redisUrl && { redisUrl: stack.redisUrl }),
      ...(!options.mysqlUrl && { mysqlUrl: stack.mysqlUrl }),
    });
    while (!options.signal?.aborted) {
      if (stack.pids.service.length === 0)
        throw new UsageError(`The service stopped: ${stack.services[0]?.lastWords()}`);
      await sleep(WATCH_EVERY_MS);
    }
  } finally {
    await stack.stop();
  }
}
