import { Redis } from 'ioredis';
import { BYTES_PER_MIB, READ_TIMEOUT_MS, type Reading, type Source } from './source.ts';

function readings(info: string, node: number | undefined): Reading[] {
  const fields = new Map(info.split('\r\n').map((line) => line.split(':', 2) as [string, string]));
  const field = (name: string): number => Number(fields.get(name));
  // Commands run on the main thread alone. Before 6.2, Redis reports only the whole process.
  const scope = fields.has('used_cpu_sys_main_thread') ? '_main_thread' : '';
  const cpuSeconds = field(`used_cpu_sys${scope}`) + field(`used_cpu_user${scope}`);
  const part = fields.get('run_id') ?? '';
  const counter = (name: string, unit: string, value: number): Reading => ({
    name,
    unit,
    value,
    part,
    kind: 'counter',
  });
  return [
    counter('redis.cpuSeconds', 's', cpuSeconds),
    counter('redis.commands', 'commands', field('total_commands_processed')),
    ...(node === undefined ? [] : [counter(`redis.node${node}.cpuSeconds`, 's', cpuSeconds)]),
    { name: 'redis.memoryMiB', unit: 'MiB', kind: 'level', value: field('used_memory') / BYTES_PER_MIB },
    { name: 'redis.clients', unit: 'connections', kind: 'peak', value: field('connected_clients') },
    { name: 'redis.clients.max', unit: 'connections', kind: 'peak', value: field('maxclients') },
  ];
}

/** Samples INFO. `node` numbers a master where there are several. */
export function redisSource(url: URL, node?: number): Source {
  // The next reading reconnects, so the client neither retries nor queues.
  const client = new Redis(url.href, {
    lazyConnect: true,
    retryStrategy: null,
    enableOfflineQueue: false,
    enableReadyCheck: false,
    connectTimeout: READ_TIMEOUT_MS,
    commandTimeout: READ_TIMEOUT_MS,
    disconnectTimeout: 0,
  });
  // A failed connect only says that the connection closed. The event says why.
  let cause: unknown;
  client.on('error', (error) => (cause = error));
  return {
    label: `Redis at ${url.host}`,
    async read() {
      if (client.status === 'wait' || client.status === 'end') {
        await client.connect().catch((error: unknown) => Promise.reject(cause ?? error));
      }
      return readings(await client.info(), node);
    },
    close: () => client.disconnect(),
  };
}
