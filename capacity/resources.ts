// Each resource's use against its ceiling. These bounds name the bottleneck and start the search.
import { MAX_REDIS_NODES, type Planning } from '../core/config/system.ts';
import { formatNumber } from '../core/format.ts';
import { expectedUsers } from '../core/schedule.ts';
import type { Fleet, Model, MysqlModel, RedisModel } from './model.ts';
import type { Peak } from './peak.ts';

export const RESOURCES = {
  'app.threads': { words: 'worker threads', unit: 'threads' },
  'app.cpu': { words: 'application CPU', unit: 'cores' },
  'app.connections': { words: 'connection slots', unit: 'connections' },
  'app.dbPool': { words: 'the database pools', unit: 'connections' },
  'redis.hotKey': { words: 'the hot Redis key', unit: 'operations/s' },
  'redis.node': { words: 'the busiest Redis node', unit: 'operations/s' },
  'mysql.hotRow': { words: "the item's row in MySQL", unit: 'orders/s' },
  'mysql.writes': { words: 'the order database', unit: 'inserts/s' },
  'mysql.connections': { words: "MySQL's max_connections", unit: 'connections' },
} as const;

export type Resource = keyof typeof RESOURCES;

export interface Use {
  resource: Resource;
  used: number;
  capacity: number;
  utilization: number;
}

export const MIN_CLUSTER_MASTERS = 3;
/** Beside a hot key, Redis nodes are added until other keys take no more than this of its node. */
const NEGLIGIBLE_USE = 0.05;
const ROUNDING = 1e-9;

/** Rounds up, but not for the last bit of a float. */
export const roundUp = (value: number): number => Math.max(1, Math.ceil(value - ROUNDING));

export function describeUse({ resource, used, capacity }: Use): string {
  const { words, unit } = RESOURCES[resource];
  return `The peak asks ${words} for ${formatNumber(used)} ${unit}, and the limit is ${formatNumber(capacity)}.`;
}

/** Servers that batch take turns at the row, and an order may just miss its server's turn. */
export function longestTurnMs(mysql: MysqlModel, appServers: number): number {
  return mysql.batchSize > 1 ? (2 * appServers * mysql.lockHoldMs) / mysql.rows : 0;
}

/** More servers and more Redis nodes do nothing for these. */
export function isFixed(resource: Resource): boolean {
  return resource === 'redis.hotKey' || resource.startsWith('mysql.');
}

function commitMs({ lockHoldMs, lockPerOrderMs, batchSize }: MysqlModel): number {
  return lockHoldMs + batchSize * lockPerOrderMs;
}

/** Operations a second on the hot key's busiest node. */
function hotOps({ hotKeyShare, buckets }: RedisModel, peak: Peak, nodes: number): number {
  return (peak.redisOpsPerSecond * hotKeyShare * Math.ceil(buckets / nodes)) / buckets;
}

function busiestNodeOps(redis: RedisModel, peak: Peak, nodes: number): number {
  return hotOps(redis, peak, nodes) + (peak.redisOpsPerSecond * (1 - redis.hotKeyShare)) / nodes;
}

export function usesOf(model: Model, peak: Peak, { appServers, redisNodes }: Fleet): Use[] {
  const { app, redis, mysql, client } = model;
  const uses: Use[] = [];
  const add = (resource: Resource, used: number, capacity: number): void => {
    if (used > 0 && capacity < Infinity) uses.push({ resource, used, capacity, utilization: used / capacity });
  };
  if (app) {
    const committing = mysql ? (peak.writesPerSecond * commitMs(mysql)) / 1000 : 0;
    const threads = peak.busyThreads + committing + (redis ? peak.redisOpsPerSecond / redis.opsPerSecond : 0);
    const idle = client.connection === 'keep-alive' ? (peak.usersPerSecond * app.keepAliveTimeoutMs) / 1000 : 0;
    add('app.threads', threads, appServers * app.maxThreads);
    add('app.cpu', peak.busyCores, appServers * app.cores);
    add('app.connections', threads + idle, appServers * app.maxConnections);
    add('app.dbPool', peak.busyDbConnections + committing / (mysql?.batchSize ?? 1), appServers * app.dbPoolSize);
  }
  if (redis) {
    add('redis.hotKey', hotOps(redis, peak, redisNodes), redis.opsPerSecond);
    add('redis.node', busiestNodeOps(redis, peak, redisNodes), redis.opsPerSecond);
  }
  if (mysql) {
    add('mysql.hotRow', peak.writesPerSecond, (1000 * mysql.batchSize * mysql.rows) / commitMs(mysql));
    add('mysql.writes', peak.writesPerSecond + mysql.backgroundWritesPerSecond, mysql.insertsPerSecond);
    if (app) add('mysql.connections', appServers * app.dbPoolSize, mysql.maxConnections);
  }
  return uses;
}

/** The most used first. One that no count relieves leads once it is over the limit. */
export function rank(uses: Use[], maxUtilization: number): Use[] {
  // Pools take their connections whatever the traffic, so max_connections limits nothing until it is passed.
  const limitOf = ({ resource }: Use): number => (resource === 'mysql.connections' ? 1 : maxUtilization);
  const precedence = (use: Use): number => {
    if (isFixed(use.resource) && use.utilization > limitOf(use) + ROUNDING) return 1;
    return use.resource === 'mysql.connections' ? -1 : 0;
  };
  return uses.toSorted((a, b) => precedence(b) - precedence(a) || b.utilization - a.utilization);
}

/** The servers that the peak keeps fully busy, as a fraction. */
export function busyServers(model: Model, peak: Peak): number {
  const ofOne = usesOf(model, peak, { appServers: 1, redisNodes: 1 }).filter((use) => use.resource.startsWith('app.'));
  return Math.max(0, ...ofOne.map((use) => use.utilization));
}

/** What Redis holds by the end of the sale. */
export function redisBytes({ redis, traffic }: Model): number {
  return expectedUsers(traffic.stages) * (redis?.bytesPerBuyer ?? 0);
}

export const asCluster = (nodes: number): number => (nodes > 1 ? Math.max(nodes, MIN_CLUSTER_MASTERS) : 1);

function redisMasters(model: Model, peak: Peak, maxUtilization: number): number {
  const { redis } = model;
  if (!redis) return 1;
  const hottest = hotOps(redis, peak, redis.buckets) / redis.opsPerSecond;
  const spread = roundUp(
    Math.max(peak.redisOpsPerSecond / redis.opsPerSecond, redisBytes(model) / redis.memoryBytes) / maxUtilization,
  );
  // A key that alone fills its node gains nothing from emptier neighbours.
  if (hottest >= 1) return asCluster(spread);
  // Where the key alone is over the limit, the other keys may take half of what it leaves.
  const limit = Math.max(hottest > maxUtilization ? (1 + hottest) / 2 : maxUtilization, hottest + NEGLIGIBLE_USE);
  let nodes = spread;
  while (nodes < MAX_REDIS_NODES && busiestNodeOps(redis, peak, nodes) / redis.opsPerSecond > limit + ROUNDING) nodes++;
  return asCluster(nodes);
}

/** The smallest fleet that keeps what it can under the limit, with no spares. */
export function fleetForUtilization(model: Model, peak: Peak, { maxUtilization }: Planning): Fleet {
  return {
    appServers: roundUp(busyServers(model, peak) / maxUtilization),
    redisNodes: redisMasters(model, peak, maxUtilization),
  };
}
