// The settings that a plan tries, cheapest first: a line of configuration, then a deployment, then new code.
import type { Config } from '../core/config/file.ts';
import { formatInput, unitOf, withInput } from './inputs.ts';
import type { Model } from './model.ts';
import type { Resource } from './resources.ts';
import { isSale } from './load.ts';

export type Effort = 'setting' | 'deployment' | 'code';

export interface Lever {
  key: string;
  /** Reads on into a value: `Raise maxThreads to`. */
  verb: string;
  effort: Effort;
  relieves: (Resource | 'latency')[];
  /** The values worth trying, the smallest change first. Empty where it does not apply. */
  values(model: Model): number[];
  caveat?: string;
}

export interface Change {
  key: string;
  value: number | string;
  /** The value with its unit. */
  shown: string;
  effort: Effort;
  text: string;
  caveat?: string | undefined;
}

const ROUND_NUMBERS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((power) => [1, 2, 3, 5].map((digit) => digit * power));

const above = (value = Infinity): number[] => ROUND_NUMBERS.filter((number) => number > value);
const doubled = (value = Infinity): number[] => (value < Infinity ? [value * 2] : []);
const cutFrom = (value = 0): number[] =>
  value > 0 ? [0.5, 0.25, 0.1, 0.03, 0.01].map((part) => Number((value * part).toPrecision(2))) : [];

export const LEVERS: Lever[] = [
  {
    key: 'system.app.keepAliveTimeout',
    verb: 'Cut keepAliveTimeout to',
    effort: 'setting',
    relieves: ['app.connections'],
    values: ({ app, client }) =>
      app && client.connection === 'keep-alive' ? [5000, 2000, 1000].filter((ms) => ms < app.keepAliveTimeoutMs) : [],
  },
  {
    key: 'system.app.maxConnections',
    verb: 'Raise maxConnections to',
    effort: 'setting',
    relieves: ['app.connections'],
    values: ({ app }) => doubled(app?.maxConnections),
    caveat: 'Each takes a file descriptor and buffers.',
  },
  {
    key: 'system.app.maxThreads',
    verb: 'Raise maxThreads to',
    effort: 'setting',
    relieves: ['app.threads'],
    values: ({ app }) => doubled(app?.maxThreads),
    caveat: 'Only if the threads mostly wait.',
  },
  {
    key: 'system.app.maxQueueSize',
    verb: 'Raise maxQueueSize to',
    effort: 'setting',
    relieves: ['app.threads'],
    values: ({ app }) => above((app?.maxQueueSize ?? Infinity) * 2).slice(0, 1),
  },
  {
    key: 'system.app.dbPoolSize',
    verb: 'Raise the database pool to',
    effort: 'setting',
    relieves: ['app.dbPool'],
    values: ({ app }) => doubled(app?.dbPoolSize),
  },
  {
    key: 'system.app.dbPoolSize',
    verb: 'Cut the database pool to',
    effort: 'setting',
    relieves: ['mysql.connections'],
    values: ({ app }) =>
      Array.from({ length: Math.min(app?.dbPoolSize ?? 1, 1000) - 1 }, (_, less) => less + 1).reverse(),
  },
  {
    key: 'system.mysql.maxConnections',
    verb: 'Raise max_connections to',
    effort: 'setting',
    relieves: ['mysql.connections'],
    values: ({ mysql }) => above(mysql?.maxConnections),
  },
  {
    key: 'system.redis.maxClients',
    verb: 'Raise maxclients to',
    effort: 'setting',
    relieves: ['redis.node'],
    values: ({ redis }) => (redis && redis.clientsPerServer > 1 ? above(redis.maxClients).slice(1) : []),
  },
  {
    key: 'system.mysql.insertsPerSecond',
    verb: 'Shard or enlarge the order database to take',
    effort: 'deployment',
    relieves: ['mysql.writes'],
    values: ({ mysql }) => above(mysql?.insertsPerSecond),
  },
  {
    key: 'system.mysql.batchSize',
    verb: 'Commit orders in batches of up to',
    effort: 'code',
    relieves: ['mysql.hotRow', 'app.dbPool'],
    values: ({ mysql }) => (mysql?.lockHoldMs ? above(Math.max(5, mysql.batchSize)) : []),
  },
  {
    key: 'system.mysql.rows',
    verb: 'Raise the rows that hold the stock to',
    effort: 'code',
    relieves: ['mysql.hotRow'],
    values: ({ mysql }) => above(mysql?.rows).filter((rows) => rows <= 1000),
  },
  {
    key: 'system.cache.hitShare',
    verb: 'Cache reads and "sold out" locally, with a hit rate of',
    effort: 'code',
    relieves: ['redis.hotKey', 'redis.node'],
    values: ({ redis, cacheHitShare }) => (redis ? [0.9, 0.99].filter((share) => share > cacheHitShare) : []),
  },
  {
    key: 'system.redis.buckets',
    verb: "Raise the hot key's buckets to",
    effort: 'code',
    relieves: ['redis.hotKey'],
    values: ({ redis }) => above(redis ? Math.max(2, redis.buckets) : Infinity),
  },
  {
    key: 'system.funnel.passShare',
    verb: 'Put a funnel in front that passes',
    effort: 'code',
    relieves: ['app.threads', 'redis.hotKey', 'mysql.hotRow', 'mysql.writes'],
    values: (model) => (isSale(model) ? [0.1, 0.03, 0.01].filter((share) => share < model.funnelPassShare) : []),
    caveat: 'It turns the other buyers away.',
  },
  {
    key: 'system.mysql.lockHoldTime',
    verb: 'Shorten the hold on the row to',
    effort: 'code',
    relieves: ['mysql.hotRow'],
    values: ({ mysql }) => cutFrom(mysql?.lockHoldMs).filter((ms) => ms >= 0.1),
  },
  {
    key: 'system.app.serviceTime',
    verb: 'Cut the service time to',
    effort: 'code',
    relieves: ['latency'],
    values: ({ app, cost }) => cutFrom(app ? cost.serviceMs : 0),
  },
];

export function pull(config: Config, { key, verb, effort, caveat }: Lever, value: number): [Config, Change] {
  const shown = formatInput(value, unitOf(key));
  return [withInput(config, key, value), { key, value, shown, effort, text: `${verb} ${shown}`, caveat }];
}

/** The one lever that is not a number. */
export function behindProxy(config: Config): [Config, Change] {
  const text = 'Put a proxy in front, which pools its connections';
  return [
    { ...config, client: { ...config.client, connection: 'pooled' } },
    { key: 'client.connection', value: 'pooled', shown: 'pooled', effort: 'deployment', text },
  ];
}
