// The system side of the model, with the defaults of Tomcat 10.1, HikariCP, Redis and MySQL.
import { exactly } from '../core/config/estimate.ts';
import { type AppConfig, type CostConfig, DISTRIBUTIONS, type System } from '../core/config/system.ts';
import { assumed, byDefault, type Inputs } from './inputs.ts';
import type { AppModel, Cost, MysqlModel, RedisModel, SystemModel } from './model.ts';

const FREE: Cost = { serviceMs: 0, distribution: 'fixed', variation: 1, cpuMs: 0, dbMs: 0, redisOps: 0 };
const BYTES_PER_MIB = 2 ** 20;

export const ASSUMED_SERVICE_TIME = { mean: assumed(50, 100, 200), distribution: 'fixed', variation: 1 } as const;

/** Stands in for a tier that is not sized. */
export const BOUNDLESS_APP: AppModel = {
  maxThreads: Infinity,
  maxConnections: Infinity,
  acceptCount: Infinity,
  maxQueueSize: Infinity,
  keepAliveTimeoutMs: 60_000,
  maxKeepAliveRequests: Infinity,
  cores: Infinity,
  dbPoolSize: Infinity,
  dbPoolTimeoutMs: Infinity,
  synRetries: 'linear',
};

export interface SaleFacts {
  hasHotItem: boolean;
  hasStock: boolean;
  hasPurchases: boolean;
}

function readCost(key: string, cost: CostConfig, inputs: Inputs): Partial<Cost> {
  const fields = {
    serviceMs: inputs.read(`${key}.serviceTime`, cost.serviceTime?.mean),
    // Our own copy of the word compares by identity, which the simulator does for each request.
    distribution: DISTRIBUTIONS.find((known) => known === cost.serviceTime?.distribution),
    variation: cost.serviceTime?.variation,
    cpuMs: inputs.read(`${key}.cpuPerRequest`, cost.cpuPerRequest),
    dbMs: inputs.read(`${key}.dbTime`, cost.dbTime),
    redisOps: inputs.read(`${key}.opsPerRequest`, cost.opsPerRequest),
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

function readApp(app: AppConfig, uses: { cpu: boolean; database: boolean }, inputs: Inputs): AppModel {
  type Limit = 'maxThreads' | 'maxConnections' | 'acceptCount' | 'keepAliveTimeout' | 'maxKeepAliveRequests';
  const tomcat = (name: Limit, value: number): number =>
    inputs.read(`system.app.${name}`, app[name] ?? byDefault(value, 'Tomcat'));
  const hikari = (name: 'dbPoolSize' | 'dbPoolTimeout', value: number): number =>
    uses.database ? inputs.read(`system.app.${name}`, app[name] ?? byDefault(value, 'HikariCP')) : value;
  return {
    maxThreads: tomcat('maxThreads', 200),
    maxConnections: tomcat('maxConnections', 8192),
    acceptCount: tomcat('acceptCount', 100),
    maxQueueSize: inputs.read('system.app.maxQueueSize', app.maxQueueSize) ?? Infinity,
    keepAliveTimeoutMs: tomcat('keepAliveTimeout', 60_000),
    maxKeepAliveRequests: tomcat('maxKeepAliveRequests', 100),
    cores: uses.cpu ? inputs.read('system.app.cores', app.cores ?? exactly(4, 'assumed')) : Infinity,
    dbPoolSize: hikari('dbPoolSize', 10),
    dbPoolTimeoutMs: hikari('dbPoolTimeout', 30_000),
    synRetries: app.synRetries ?? 'linear',
  };
}

function readRedis(redis: NonNullable<System['redis']>, ops: number, sale: SaleFacts, inputs: Inputs): RedisModel {
  const oneOpOnTheItem = exactly(Math.min(1, 1 / ops), 'assumed', "one of each request's operations is on the item");
  const ruleOfThumb = exactly(10_000, 'assumed', 'the rule of thumb');
  const memoryMiB = inputs.read('system.redis.memoryMiB', redis.memoryMiB);
  return {
    opsPerSecond: inputs.read('system.redis.opsPerSecond', redis.opsPerSecond ?? ruleOfThumb),
    hotKeyShare: inputs.read(
      'system.redis.hotKeyShare',
      redis.hotKeyShare ?? (sale.hasHotItem ? oneOpOnTheItem : exactly(0, 'assumed', 'keys are spread evenly')),
    ),
    buckets: inputs.read('system.redis.buckets', redis.buckets) ?? 1,
    maxClients: inputs.read('system.redis.maxClients', redis.maxClients ?? byDefault(10_000, 'Redis')),
    clientsPerServer: inputs.read('system.redis.clientsPerServer', redis.clientsPerServer) ?? 1,
    memoryBytes: (memoryMiB ?? Infinity) * BYTES_PER_MIB,
    bytesPerBuyer: inputs.read(
      'system.redis.bytesPerBuyer',
      redis.bytesPerBuyer ?? exactly(92, 'assumed', 'a member of a large set'),
    ),
  };
}

function readMysql(mysql: NonNullable<System['mysql']>, inputs: Inputs): MysqlModel {
  const given = (name: keyof typeof mysql): number | undefined => inputs.read(`system.mysql.${name}`, mysql[name]);
  return {
    maxConnections: inputs.read('system.mysql.maxConnections', mysql.maxConnections ?? byDefault(151, 'MySQL')),
    lockHoldMs: given('lockHoldTime') ?? 0,
    lockPerOrderMs: given('lockTimePerOrder') ?? 0,
    lockPerWaiterMs: given('lockTimePerWaiter') ?? 0,
    batchSize: given('batchSize') ?? 1,
    rows: given('rows') ?? 1,
    insertsPerSecond: given('insertsPerSecond') ?? Infinity,
    backgroundWritesPerSecond: given('backgroundWritesPerSecond') ?? 0,
  };
}

function readWriteShare(mysql: System['mysql'], sale: SaleFacts, inputs: Inputs): number | null {
  if (!mysql || sale.hasStock) return null;
  const isUnsaid = !sale.hasPurchases && (mysql.lockHoldTime ?? mysql.insertsPerSecond);
  const fallback = isUnsaid ? exactly(1, 'assumed', 'there is no stock, so every request writes') : undefined;
  return inputs.read('system.mysql.writeShare', mysql.writeShare ?? fallback) ?? null;
}

/** With no tier at all there is still an application server, with Tomcat's defaults. */
export function readSystem(system: System = {}, sale: SaleFacts, inputs: Inputs): SystemModel {
  const { redis, mysql, funnel, cache } = system;
  const app: AppConfig | undefined = system.app ?? (redis || mysql ? undefined : {});
  const isCostUnknown = app && !app.serviceTime && !app.cpuPerRequest;
  const appCost = readCost(
    'system.app',
    isCostUnknown ? { ...app, serviceTime: ASSUMED_SERVICE_TIME } : (app ?? {}),
    inputs,
  );
  const redisOps = inputs.read('system.redis.opsPerRequest', redis && (redis.opsPerRequest ?? assumed(1, 2, 3))) ?? 0;
  const cost = { ...FREE, ...appCost, redisOps };
  const costsBy = (section: 'steps' | 'outcomes'): Map<string, Partial<Cost>> =>
    new Map(
      Object.entries(system[section] ?? {}).map(([name, own]) => [
        name,
        readCost(`system.${section}.${name}`, own, inputs),
      ]),
    );
  const [stepCosts, outcomeCosts] = [costsBy('steps'), costsBy('outcomes')];
  const costs = [cost, ...stepCosts.values(), ...outcomeCosts.values()];
  const uses = { cpu: costs.some((each) => each.cpuMs), database: Boolean(mysql) || costs.some((each) => each.dbMs) };
  return {
    app: app ? readApp(app, uses, inputs) : null,
    redis: redis ? readRedis(redis, redisOps, sale, inputs) : null,
    mysql: mysql ? readMysql(mysql, inputs) : null,
    cost,
    stepCosts,
    outcomeCosts,
    funnelPassShare: inputs.read('system.funnel.passShare', funnel?.passShare) ?? 1,
    cacheHitShare: inputs.read('system.cache.hitShare', cache?.hitShare) ?? 0,
    writeShare: readWriteShare(mysql, sale, inputs),
  };
}

/** What a count rests on: the system and the machine, where they were measured. */
export function describeSystem({ name, machine }: System = {}): string {
  if (machine) return `${name ?? 'the system'}, measured on ${machine}`;
  return name ?? 'the figures given';
}

export function unsizedTiers({ app, redis, mysql }: SystemModel): string[] {
  const tiers = { 'The application': app, Redis: redis, MySQL: mysql };
  return Object.entries(tiers).flatMap(([name, tier]) => (tier ? [] : [name]));
}
