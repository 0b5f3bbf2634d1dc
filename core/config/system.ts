// What the model is told. Defaults are left to capacity/inputs.ts, which marks each as a default or an assumption.
import * as z from 'zod';
import { type Estimate, estimate, exactly, rangeFields, toEstimate } from './estimate.ts';
import { count, durationMs, perSecond, positiveCount, positiveDurationMs, share } from './units.ts';

export const MAX_SERVERS = 100_000;
export const MAX_REDIS_NODES = 1000;

const amount = z.number({ error: 'must be a plain number, such as 2' }).min(0, 'cannot be negative');
const positiveAmount = amount.positive('must be more than 0');
const positiveShare = share.refine((value) => value > 0, 'must be more than 0%');
const fileNames = z.union([z.string(), z.array(z.string()).max(100)]).transform((names) => [names].flat());

const time = estimate(durationMs).optional();
const limit = estimate(positiveCount).optional();
const ceiling = estimate(perSecond.positive('must be more than 0')).optional();

export const DISTRIBUTIONS = ['fixed', 'exponential', 'lognormal'] as const;
export type Distribution = (typeof DISTRIBUTIONS)[number];

export interface ServiceTime {
  mean: Estimate;
  distribution: Distribution;
  /** The standard deviation over the mean. Only a lognormal time reads it. */
  variation: number;
}

const serviceTime = z
  .union([
    durationMs,
    z.strictObject({
      mean: time,
      ...rangeFields(durationMs),
      distribution: z.enum(DISTRIBUTIONS).default('fixed'),
      variation: positiveAmount.max(10).default(1).describe('Standard deviation over mean, for lognormal'),
    }),
  ])
  .transform((value, context): ServiceTime => {
    if (typeof value === 'number') return { mean: exactly(value), distribution: 'fixed', variation: 1 };
    const { mean, distribution, variation, ...range } = value;
    if (mean && (range.low ?? range.likely ?? range.high) !== undefined)
      context.addIssue({ code: 'custom', message: 'has both `mean` and a range. Put the range inside `mean`' });
    const tagged = mean && { ...mean, source: range.source ?? mean.source, note: range.note ?? mean.note };
    return { mean: tagged ?? toEstimate(range, context), distribution, variation };
  });

const costFields = {
  serviceTime: serviceTime.optional().describe('Time holding a thread, CPU included, apart from Redis and MySQL'),
  cpuPerRequest: time,
  dbTime: time.describe('Time holding a pooled database connection, apart from the hot row'),
};

const costSchema = z.strictObject({
  ...costFields,
  opsPerRequest: estimate(amount.max(1000)).optional().describe('Redis operations'),
});

const appSchema = z.strictObject({
  servers: positiveCount.max(MAX_SERVERS).optional().describe('For simulate; plan searches for it'),
  ...costFields,
  maxThreads: limit,
  maxConnections: limit,
  acceptCount: limit,
  maxQueueSize: limit.describe('Left out: unbounded'),
  keepAliveTimeout: time,
  maxKeepAliveRequests: limit,
  cores: estimate(positiveAmount.max(1024)).optional(),
  dbPoolSize: limit,
  dbPoolTimeout: estimate(positiveDurationMs).optional(),
  synRetries: z.enum(['linear', 'doubling']).optional().describe("The clients' kernel: linear from Linux 6.5"),
  serverXml: z.string().optional().describe("Tomcat's server.xml, to read limits from. Keys given here win"),
  spring: fileNames.optional().describe('Spring Boot YAML or properties files, later ones winning'),
  profiles: fileNames.optional().describe('Active Spring profiles'),
  port: positiveCount.max(65_535).optional().describe('Which Connector of server.xml takes the traffic'),
});

const redisSchema = z.strictObject({
  nodes: positiveCount.max(MAX_REDIS_NODES).optional().describe('Masters, for simulate; plan searches for it'),
  opsPerSecond: ceiling.describe("One node's ceiling"),
  opsPerRequest: costSchema.shape.opsPerRequest,
  hotKeyShare: estimate(share).optional().describe('Of all operations, those on the one hottest key'),
  buckets: limit.describe('Keys that the hot key is split into, on different nodes'),
  maxClients: limit,
  clientsPerServer: limit.describe('Connections from one application server to each node'),
  memoryMiB: estimate(positiveAmount).optional().describe("One node's memory that is free for the sale"),
  bytesPerBuyer: estimate(amount).optional(),
});

const mysqlSchema = z.strictObject({
  maxConnections: limit,
  lockHoldTime: time.describe('How long one commit holds the hot row'),
  lockTimePerOrder: time.describe('Added to the hold for each order in a batch'),
  lockTimePerWaiter: time.describe('Added to the hold for each connection that waits for the row'),
  batchSize: limit.describe('Most orders in one commit. Above 1, each server has one commit in flight'),
  rows: limit.describe("Rows that the item's stock is split over"),
  writeShare: estimate(share).optional().describe('Requests that lock the hot row, where there is no stock'),
  insertsPerSecond: ceiling.describe("The order database's ceiling"),
  backgroundWritesPerSecond: estimate(perSecond).optional(),
});

export const systemSchema = z
  .strictObject({
    name: z.string().max(500).optional().describe('The system that was measured'),
    machine: z.string().max(500).optional().describe('The machine that it was measured on'),
    app: appSchema.optional(),
    redis: redisSchema.optional(),
    mysql: mysqlSchema.optional(),
    funnel: z
      .strictObject({ passShare: estimate(positiveShare) })
      .optional()
      .describe('Lets this share of buyers through, and turns the rest away'),
    cache: z
      .strictObject({ hitShare: estimate(share) })
      .optional()
      .describe('Reads and sold-out answers that a server gives without Redis'),
    steps: z.record(z.string(), costSchema).optional().describe('Costs that differ, by step name'),
    outcomes: z.record(z.string(), costSchema).optional().describe('Costs that differ, by outcome. These win'),
  })
  .describe('The system to model. Any figure may be { low, likely, high, source }');

export const demandSchema = z
  .strictObject({
    users: estimate(positiveCount.max(1_000_000_000)),
    within: estimate(positiveDurationMs.refine((ms) => ms <= 7 * 86_400_000, 'is past the limit of 7 days')),
    stock: limit,
    requestsPerUser: estimate(amount.min(1, 'must be 1 or more').max(1000)).optional(),
    burstShare: estimate(share).optional().describe('Users who come in the opening burst. 0% spreads all evenly'),
    burstWithin: estimate(positiveDurationMs).optional().describe('How long the opening burst lasts'),
  })
  .describe('What a planner knows, in place of `traffic`');

export const planningSchema = z.strictObject({
  maxUtilization: positiveShare.prefault('70%'),
  spares: count.max(1000).default(1).describe('Application servers that may be down'),
  replicasPerMaster: count.max(10).default(1),
  confidence: positiveShare.prefault('90%').describe('Where inputs are ranges, the odds that the count is sized for'),
  trafficFactor: estimate(positiveAmount.max(1000)).optional().describe('Multiplies every rate of the traffic'),
  prices: z
    .strictObject({
      currency: z.string().max(20).default(''),
      per: z.string().max(20).default('month'),
      appServer: amount.optional(),
      redisNode: amount.optional(),
      database: amount.optional(),
    })
    .optional(),
});

export type System = z.output<typeof systemSchema>;
export type SystemInput = z.input<typeof systemSchema>;
export type AppConfig = z.output<typeof appSchema>;
export type CostConfig = z.output<typeof costSchema>;
export type Demand = z.output<typeof demandSchema>;
export type Planning = z.output<typeof planningSchema>;
