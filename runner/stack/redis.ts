import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../core/errors.ts';
import type { Program } from '../programs/find.ts';
import { withRedis } from './clients.ts';
import { freePort, LOOPBACK, newSecret, type Server, startServer } from './server.ts';

const CLUSTER_SLOTS = 16_384;
const CLUSTER_FORM_TIMEOUT_MS = 60_000;
/** How long masters wait before they call a silent one lost. */
const NODE_TIMEOUT_MS = 2000;

export interface RedisOptions {
  program: Program;
  folder: string;
  /** Masters of one cluster share it. */
  clusterPassword?: string | undefined;
  signal?: AbortSignal | undefined;
}

/** It saves nothing by itself, as the database holds the truth. */
export async function startRedis({ program, folder, clusterPassword, signal }: RedisOptions): Promise<Server> {
  const password = clusterPassword ?? newSecret();
  const file = join(folder, 'redis.conf');
  await mkdir(folder);
  return startServer(
    async (port) => {
      const lines = [
        `bind ${LOOPBACK}`,
        `port ${port}`,
        `requirepass ${password}`,
        `dir ${JSON.stringify(folder)}`,
        'save ""',
      ];
      if (clusterPassword) {
        lines.push('cluster-enabled yes', `cluster-port ${await freePort()}`);
        lines.push(`cluster-node-timeout ${NODE_TIMEOUT_MS}`, 'cluster-require-full-coverage no');
      }
      await writeFile(file, lines.join('\n'), { mode: 0o600 });
      const url = `redis://:${password}@${LOOPBACK}:${port}`;
      return { title: 'Redis', command: [...program.command, file], port, url, ready: /Ready to accept connections/ };
    },
    { signal },
  );
}

/** Shares the slots evenly and waits until every master knows them all. */
export async function formCluster(masters: Server[], signal: AbortSignal | undefined): Promise<void> {
  const firstSlot = (index: number): number => Math.round((index * CLUSTER_SLOTS) / masters.length);
  for (const [index, master] of masters.entries()) {
    const busPort = await withRedis(master.url, async (redis) => {
      await redis.call('CLUSTER', 'ADDSLOTSRANGE', firstSlot(index), firstSlot(index + 1) - 1);
      await redis.call('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
      return /@(\d+)/.exec(String(await redis.call('CLUSTER', 'NODES')))?.[1] ?? '';
    });
    for (const earlier of masters.slice(0, index))
      await withRedis(earlier.url, (redis) => redis.call('CLUSTER', 'MEET', LOOPBACK, master.spec.port, busPort));
  }
  await clusterReady(masters, signal);
}

export async function clusterReady(masters: Server[], signal?: AbortSignal): Promise<void> {
  const deadlineMs = Date.now() + CLUSTER_FORM_TIMEOUT_MS;
  const isWhole = (info: string): boolean => info.includes('state:ok') && info.includes(`slots_ok:${CLUSTER_SLOTS}`);
  for (const master of masters) {
    await withRedis(master.url, async (redis) => {
      while (!isWhole(String(await redis.call('CLUSTER', 'INFO')))) {
        if (Date.now() > deadlineMs) throw new UsageError('The Redis Cluster did not form within a minute.');
        await sleep(50, undefined, { signal });
      }
    });
  }
}
