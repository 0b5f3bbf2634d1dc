// What a fleet asks of the stores, and what it costs.
import type { Planning } from '../core/config/system.ts';
import { redisBytes, roundUp } from './resources.ts';
import type { Sizing } from './sizing.ts';

export interface RedisNeeds {
  masters: number;
  /** They stand by for failover, and add no writes. */
  replicas: number;
  opsPerSecond: number;
  buckets: number;
  memoryMiB: number;
}

export interface DatabaseNeeds {
  /** For each server: as sized, and the smallest that the modelled work allows. */
  poolSize: number | null;
  smallestPoolSize: number | null;
  /** What max_connections has to allow. */
  connections: number | null;
  writesPerSecond: number;
  batchSize: number;
}

export interface Bill {
  currency: string;
  per: string;
  lines: { item: string; count: number; price: number }[];
  total: number;
}

export function redisNeeds({ model, peak, fleet }: Sizing, { replicasPerMaster }: Planning): RedisNeeds | null {
  return (
    model.redis && {
      masters: fleet.redisNodes,
      replicas: fleet.redisNodes * replicasPerMaster,
      opsPerSecond: peak.redisOpsPerSecond,
      buckets: model.redis.buckets,
      memoryMiB: redisBytes(model) / 2 ** 20,
    }
  );
}

export function databaseNeeds({ model, peak, fleet, uses }: Sizing, planning: Planning): DatabaseNeeds | null {
  const { app, mysql } = model;
  const busy = uses.find(({ resource }) => resource === 'app.dbPool')?.used ?? 0;
  return (
    mysql && {
      poolSize: app && app.dbPoolSize,
      smallestPoolSize: app && roundUp(busy / (fleet.appServers - planning.spares) / planning.maxUtilization),
      connections: app && app.dbPoolSize * fleet.appServers,
      writesPerSecond: peak.writesPerSecond,
      batchSize: mysql.batchSize,
    }
  );
}

export function billOf({ model, fleet }: Sizing, { prices, replicasPerMaster }: Planning): Bill | null {
  if (!prices) return null;
  const items: [item: string, count: number, price: number | undefined][] = [
    ['Application servers', model.app ? fleet.appServers : 0, prices.appServer],
    ['Redis masters and replicas', model.redis ? fleet.redisNodes * (1 + replicasPerMaster) : 0, prices.redisNode],
    ['Database', model.mysql ? 1 : 0, prices.database],
  ];
  const lines = items.flatMap(([item, count, price]) =>
    count > 0 && price !== undefined ? [{ item, count, price }] : [],
  );
  const total = lines.reduce((sum, { count, price }) => sum + count * price, 0);
  return { currency: prices.currency, per: prices.per, lines, total };
}
