import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withRedis } from '../stack/clients.ts';
import type { Server } from '../stack/server.ts';
import type { Stack } from '../stack/stack.ts';
import { restart } from './process-faults.ts';
import { serversOf } from './store-faults.ts';
import type { Arm } from './strike.ts';
import { pause } from './waiting.ts';

const SNAPSHOT_EVERY_MS = 500;
const FLUSH_EVERY_MS = 100;

interface Snapshot {
  server: Server;
  path: string;
  bytes: Buffer;
}

function onEachMaster(stack: Stack, command: string, ...args: string[]): Promise<unknown> {
  return Promise.all(serversOf(stack, 'redis').map(({ url }) => withRedis(url, (redis) => redis.call(command, args))));
}

export const wipeRedis: Arm =
  ({ stack }) =>
  async () =>
    void (await onEachMaster(stack, 'FLUSHALL'));

export const flushScripts: Arm =
  ({ stack }) =>
  async ({ repeat }) => {
    await repeat(FLUSH_EVERY_MS, () => onEachMaster(stack, 'SCRIPT', 'FLUSH'));
  };

/** The file is taken away again, so that Redis comes back empty from any other fault. */
function takeSnapshot(server: Server): Promise<Snapshot> {
  return withRedis(server.url, async (redis) => {
    const [, folder] = (await redis.config('GET', 'dir')) as [string, string];
    const path = join(folder, 'dump.rdb');
    await redis.save();
    const bytes = await readFile(path);
    await rm(path);
    return { server, path, bytes };
  });
}

/** Keeps the last two rounds of snapshots, and restores the older, so that Redis forgets at least half a second. */
export const restoreSnapshot: Arm = ({ stack, ended }) => {
  const struck = new AbortController();
  const done = AbortSignal.any([ended, struck.signal]);
  let rounds: Snapshot[][] = [];
  const saving = (async () => {
    while (!done.aborted) {
      // A round is skipped while Redis is under another fault.
      const round = await Promise.all(stack.stores.servers.redis.map(takeSnapshot)).catch(() => undefined);
      if (round) rounds = [...rounds.slice(-1), round];
      await pause(SNAPSHOT_EVERY_MS, done);
    }
  })();
  return async () => {
    struck.abort();
    await saving;
    if (!rounds[0]?.length) throw new Error('no snapshot of Redis could be taken before it');
    for (const { server, path, bytes } of rounds[0]) {
      await server.kill();
      await writeFile(path, bytes);
      await restart(server);
      await rm(path, { force: true });
    }
  };
};
