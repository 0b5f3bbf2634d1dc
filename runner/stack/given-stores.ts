// Stores that the user already runs: checked and named, never started, wiped or faulted.
import type { Topology } from '../../core/config/service.ts';
import { UsageError } from '../../core/errors.ts';
import { selectRows, withDatabase, withRedis } from './clients.ts';

function checkUrl(url: string, option: string, protocols: string[], example: string): void {
  // The message leaves the text out, since it may hold a password.
  if (!URL.canParse(url) || !protocols.includes(new URL(url).protocol) || !new URL(url).host)
    throw new UsageError(`${option} must look like ${example}, with special characters in the password %-encoded.`);
}

/** Its name and version. */
export async function checkGivenRedis(url: string, topology: Topology): Promise<string> {
  checkUrl(url, '--redis-url', ['redis:', 'rediss:'], 'redis://:password@host:6379');
  if (topology.redisMasters > 1)
    throw new UsageError('A Redis Cluster is started privately. Leave out --redis-url, or topology.redisMasters.');
  const info = await withRedis(url, (redis) => redis.info('server'));
  return `Redis ${/redis_version:(\S+)/.exec(info)?.[1] ?? 'of unknown version'} (already running)`;
}

/** Its name and version. */
export async function checkGivenDatabase(url: string, topology: Topology): Promise<string> {
  checkUrl(url, '--mysql-url', ['mysql:', 'mariadb:'], 'mysql://user:password@host:3306');
  if (topology.replica && !topology.orderDatabase && topology.orderShards === 1)
    throw new UsageError('A replica follows only a private database. Leave out --mysql-url, or topology.replica.');
  const [row] = await withDatabase(url, (connection) =>
    selectRows<{ version: string }>(connection, 'SELECT VERSION() AS version'),
  );
  const version = row?.version ?? '';
  return `${version.includes('MariaDB') ? 'MariaDB' : 'MySQL'} ${version.split('-')[0]} (already running)`;
}
