import * as z from 'zod';

export const STRATEGIES = ['batched', 'redis-counter', 'row-lock', 'app-queue', 'db-queue'] as const;
export const ROLES = ['catalogue', 'sale', 'orders', 'drain', 'monitor'] as const;
export const MOVE_STEPS = ['announce', 'copy', 'fence', 'catch up', 'open', 'retire'] as const;

const count = z.int().min(1);
const ms = z.number().min(0).max(86_400_000);
const intervalMs = ms.min(10);

/** `false` switches a mechanism off, and becomes null. `true` takes every default. */
function mechanism<S extends z.ZodRawShape>(shape: S, byDefault = true) {
  const options = z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'invalid_type' ? `must be true, false, or options: ${Object.keys(shape).join(', ')}` : undefined,
  });
  return z
    .preprocess((value) => (value === true ? {} : value === false ? null : value), options.nullable())
    .prefault(byDefault);
}

const thresholds = z.strictObject({
  redisReadMs: ms.default(100),
  redisWriteMs: ms.default(100),
  redisCpuCores: z.number().min(0).default(0.9),
  orderLatencyMs: ms.default(1000),
  orderErrorShare: z.number().min(0).max(1).default(0.05),
  orderBacklogAgeMs: ms.default(3000),
  primaryCpuShare: z.number().min(0).default(0.9),
  primaryMemoryShare: z.number().min(0).default(0.9),
  primaryIoPerSecond: z.number().min(0).default(20_000),
  primaryThreadsRunning: z.number().min(0).default(64),
  replicaLagMs: ms.default(3000),
});

/** One key for each mechanism, in the order of docs/service.md. */
export const settingsSchema = z.strictObject({
  strategy: z.enum(STRATEGIES).default('batched'),
  roles: z
    .array(z.enum(ROLES))
    .min(1)
    .default([...ROLES]),
  separateApis: z.boolean().default(true),
  warmUp: z.boolean().default(true),
  redisGate: mechanism({ buckets: count.max(64).default(1), leaseMs: intervalMs.default(2000) }),
  layeredValidation: z.boolean().default(true),
  staticCaching: mechanism({ maxAgeSeconds: count.default(60) }),
  localCache: mechanism({ stockTtlMs: intervalMs.default(1000), maxWinners: count.default(500_000) }),
  gateway: mechanism({
    perBuyerPerSecond: count.default(50),
    perAddressPerSecond: count.optional(),
    addressHeader: z.string().toLowerCase().optional(),
    denyAgents: z
      .array(z.string().min(1))
      .max(1000)
      .default(['googlebot', 'bingbot', 'baiduspider', 'yandexbot', 'bytespider', 'ahrefsbot', 'scrapy']),
    funnelShare: z.number().positive().max(1, 'must be a fraction, such as 0.1 for 10%').default(1),
  }),
  hotRowQueue: mechanism({
    maxBatch: count.max(1000).default(500),
    maxWaiting: count.max(100_000).optional(),
    maxWaitMs: intervalMs.default(2000),
    connections: count.max(100).optional(),
  }),
  commitOnSuccess: z.boolean().default(true),
  hotSpots: mechanism({
    perSecond: count.default(200),
    trackedKeys: count.max(100_000).default(256),
    cacheMs: intervalMs.default(3000),
  }),
  isolation: mechanism({ haltAfter: z.enum(MOVE_STEPS).optional() }),
  mergedUpdates: mechanism({ intervalMs: intervalMs.default(1000) }),
  shardedOrders: mechanism({ spread: count.max(256).default(16) }),
  replicaReads: z.boolean().default(true),
  saleSwitch: mechanism({
    onRedisTrouble: z.enum(['pause', 'fallback']).default('pause'),
    fallbackPerSecond: count.default(500),
    reopen: z.enum(['automatic', 'operator']).default('automatic'),
    reopenAfterMs: ms.default(1000),
  }),
  orderFallback: mechanism({ intervalMs: intervalMs.default(500) }),
  monitoring: mechanism({
    intervalMs: intervalMs.default(1000),
    clearAfterMs: ms.default(2000),
    thresholds: thresholds.prefault({}),
    mail: z
      .strictObject({
        smtpUrl: z.url({ protocol: /^smtps?$/ }),
        from: z.string().default('stampede@localhost'),
        to: z.union([z.string(), z.array(z.string()).min(1)]),
      })
      .optional(),
  }),
  caps: mechanism(
    {
      maxThreads: count.default(200),
      maxQueueSize: z.int().min(0).optional(),
      maxConnections: count.default(8192),
      acceptCount: z.int().min(0).default(100),
      keepAliveTimeoutMs: ms.default(60_000),
      maxKeepAliveRequests: count.default(100),
      serviceTimeMs: ms.default(0),
      serviceTimeDistribution: z.enum(['constant', 'exponential']).default('constant'),
      cpuPerRequestMs: ms.max(1000).default(0),
      cores: count.max(1024).optional(),
      dbTimeMs: ms.max(1000).default(0),
      dbPoolSize: count.max(1000).default(10),
      lockHoldTimeMs: ms.max(1000).default(0),
    },
    false,
  ),
});

const mysqlUrl = z.url({ protocol: /^mysql$/, error: 'must be a mysql:// URL' });

const launchSchema = z.strictObject({
  host: z.string().default('127.0.0.1'),
  port: z.int().min(0).max(65_535).default(0),
  adminToken: z.string().min(1),
  namespace: z.string().regex(/^\w{1,48}$/, 'must be 1 to 48 letters, digits or underscores'),
  redisUrls: z.array(z.url({ protocol: /^rediss?$/, error: 'must be a redis:// URL' })).min(1),
  mysqlUrl,
  hotMysqlUrl: mysqlUrl.optional(),
  orderMysqlUrls: z.array(mysqlUrl).default([]),
  replicaMysqlUrls: z.array(mysqlUrl).default([]),
  settings: settingsSchema.prefault({}),
});

export type Launch = z.output<typeof launchSchema>;
export type Settings = Launch['settings'];
export type StrategyName = Settings['strategy'];
/** The options of a mechanism that is switched on. */
export type Options<K extends keyof Settings> = NonNullable<Settings[K]>;

/** The service cannot run as it was set up. Trying again will not help. */
export class SetupError extends Error {}

function nameKnownKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys' || !(issue.inst instanceof z.ZodObject)) return undefined;
  return `unknown key ${issue.keys.join(', ')}. The keys here are ${Object.keys(issue.inst.shape).join(', ')}`;
}

/** Checks data against a schema, and puts every problem on one line. */
export function check<S extends z.ZodType>(schema: S, data: unknown, fail: (problems: string) => Error): z.output<S> {
  const result = schema.safeParse(data, { error: nameKnownKeys });
  if (result.success) return result.data;
  const lines = result.error.issues.map(({ path, message }) => [z.core.toDotPath(path), message].filter(Boolean));
  throw fail(lines.map((line) => line.join(': ')).join('; '));
}

export function parseLaunch(json = ''): Launch {
  let data: unknown;
  try {
    data = JSON.parse(json);
  } catch {
    // The parser's own message quotes the text, which holds passwords.
    throw new SetupError('STAMPEDE_SERVICE must hold one JSON value. `stampede serve` sets it for you');
  }
  return check(launchSchema, data, (problems) => new SetupError(problems));
}
