// Planning from `demand` alone. Nothing is known of the system, so every tier is assumed, and the plan designs it.
import { exactly } from '../core/config/estimate.ts';
import type { Config } from '../core/config/file.ts';
import type { Planning } from '../core/config/system.ts';
import { formatCount, formatNumber } from '../core/format.ts';
import { assumed } from './inputs.ts';
import type { Model } from './model.ts';
import { latencyLimitMs, peakOf } from './peak.ts';
import {
  describeUse,
  fleetForUtilization,
  longestTurnMs,
  MIN_CLUSTER_MASTERS,
  type Resource,
  roundUp,
  usesOf,
} from './resources.ts';
import { ASSUMED_SERVICE_TIME } from './system.ts';

export const ASSUMED_P99_MS = 1000;
const BATCH_SIZES = [1, 10, 20, 50, 100, 200, 500, 1000, 10_000];

/** Something that has to be built for the count to hold. */
export interface Condition {
  resource: Resource;
  /** A few words, for the headline. */
  short: string;
  text: string;
}

export function isBlankSlate({ demand, system }: Config): boolean {
  return demand !== undefined && system === undefined;
}

export function withAssumedSystem(config: Config): Config {
  const { demand, slo, stock } = config;
  const users = demand?.users.likely ?? 0;
  const ofUsers = (share: number): number => Math.ceil(users * share);
  const guessedStock = assumed(ofUsers(0.001), ofUsers(0.01), ofUsers(0.05), '0.1% to 5% of the users');
  const hasLatencyLimit = Object.values(slo.latencyMs).some((limit) => limit !== undefined);
  return {
    ...config,
    demand: demand && { ...demand, stock: demand.stock ?? (stock === undefined ? guessedStock : exactly(stock)) },
    slo: hasLatencyLimit ? slo : { ...slo, latencyMs: { p99: ASSUMED_P99_MS } },
    system: {
      name: 'an assumed system: Tomcat, Redis and MySQL at their defaults',
      app: { serviceTime: ASSUMED_SERVICE_TIME, cpuPerRequest: assumed(0.5, 1, 2) },
      redis: {},
      mysql: { lockHoldTime: assumed(1, 2, 5), insertsPerSecond: assumed(2000, 5000, 10_000) },
    },
  };
}

/** Lifts each limit that no count of servers could, and says what that takes. */
export function design(model: Model, planning: Planning): { model: Model; conditions: Condition[] } {
  const { maxUtilization, spares } = planning;
  const peak = peakOf(model);
  const redis = { ...model.redis!, maxClients: Infinity };
  const mysql = { ...model.mysql!, maxConnections: Infinity };
  const conditions: Condition[] = [];
  const uses = usesOf(model, peak, { appServers: 1, redisNodes: 1 }).sort((a, b) => b.utilization - a.utilization);
  for (const use of uses.filter(({ utilization }) => utilization > maxUtilization)) {
    const { resource, utilization } = use;
    const add = (short: string, remedy: string): void =>
      void conditions.push({ resource, short, text: `${describeUse(use)} ${remedy}` });
    if (resource === 'redis.hotKey') {
      const nodes = roundUp(peak.redisOpsPerSecond / redis.opsPerSecond / maxUtilization);
      redis.buckets = Math.max(MIN_CLUSTER_MASTERS, nodes);
      const buckets = `${formatCount(redis.buckets)} buckets`;
      add(
        `the item's key is split into ${buckets}`,
        `Split it into ${buckets}, or answer "sold out" from a local cache.`,
      );
    } else if (resource === 'mysql.hotRow') {
      mysql.batchSize = BATCH_SIZES.find((size) => utilization / size <= maxUtilization) ?? BATCH_SIZES.at(-1)!;
      add('orders commit in batches', `Commit up to ${formatCount(mysql.batchSize)} orders at a time.`);
    } else if (resource === 'mysql.writes') {
      mysql.insertsPerSecond = use.used / maxUtilization;
      const rate = `${formatNumber(mysql.insertsPerSecond)} inserts/s`;
      add(
        `the order database takes ${rate}`,
        `Shard it to take ${rate}, or hold wins in a table and insert them later.`,
      );
    }
  }
  // Half of the time that the SLO leaves may go to waiting for a turn.
  const servers = fleetForUtilization(model, peak, planning).appServers + spares;
  const allowedMs = (latencyLimitMs(model) - model.cost.serviceMs) / 2;
  if (allowedMs > 0) mysql.rows = roundUp(longestTurnMs(mysql, servers) / allowedMs);
  if (mysql.rows > 1) {
    const short = `the stock is split over ${formatCount(mysql.rows)} rows`;
    const text = `${formatCount(servers)} servers would wait too long for their turns at one row, unless ${short}.`;
    conditions.push({ resource: 'mysql.hotRow', short, text });
  }
  return { model: { ...model, redis, mysql }, conditions };
}

/** A sampled case with the limits that `design` lifted for the plan's own case. */
export function builtLike(designed: Model, { redis, mysql, ...rest }: Model): Model {
  const { batchSize, rows, maxConnections, insertsPerSecond } = designed.mysql!;
  return {
    ...rest,
    redis: { ...redis!, buckets: designed.redis!.buckets },
    mysql: {
      ...mysql!,
      batchSize,
      rows,
      maxConnections,
      insertsPerSecond: Math.max(insertsPerSecond, mysql!.insertsPerSecond),
    },
  };
}
