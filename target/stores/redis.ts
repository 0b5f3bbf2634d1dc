import { once } from 'node:events';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { Refused } from '../bounds/limiter.ts';
import { noteFailure } from '../jobs.ts';
import { counters, histograms } from '../metrics.ts';
import { tagOnEachMaster } from './slots.ts';

const TIMEOUT_MS = 500;
const RECONNECT_MS = 200;
const MAX_IN_FLIGHT = 10_000;
/** How long a sale's keys outlive their last use. */
export const KEY_TTL_MS = 7 * 86_400_000;

const operations = counters('redis_operations', 'Commands sent to Redis.', 'purpose');
export const redisDurations = histograms('redis_duration_seconds', 'Time to a reply from Redis.', 'kind', [
  'read',
  'write',
]);

// By default ioredis sends a command again after a lost reply, or long after its caller has given up.
const NODE_OPTIONS = {
  commandTimeout: TIMEOUT_MS,
  connectTimeout: 2000,
  socketTimeout: 2000,
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
} satisfies RedisOptions;

function connect(urls: string[]): Redis | Cluster {
  const [first = ''] = urls;
  if (urls.length === 1)
    return new Redis(first, { ...NODE_OPTIONS, enableOfflineQueue: false, retryStrategy: () => RECONNECT_MS });
  const { username, password, protocol } = new URL(first);
  return new Cluster(urls, {
    enableOfflineQueue: false,
    retryDelayOnFailover: 0,
    retryDelayOnClusterDown: 0,
    slotsRefreshInterval: 2000,
    clusterRetryStrategy: () => RECONNECT_MS,
    redisOptions: {
      ...NODE_OPTIONS,
      username: decodeURIComponent(username),
      password: decodeURIComponent(password),
      ...(protocol === 'rediss:' && { tls: {} }),
    },
  });
}

export type Purpose = 'request' | 'background';
export type Script<Reply> = (keys: string[], values: (string | number)[], purpose?: Purpose) => Promise<Reply>;

/** One node or a cluster. A command is sent once, and fails fast. */
export class RedisStore {
  /** Commands that have failed so far. The sale switch watches it. */
  failures = 0;
  private inFlight = 0;
  private readonly client: Redis | Cluster;

  constructor(
    urls: string[],
    readonly namespace: string,
  ) {
    this.client = connect(urls);
    this.client.on('error', (error) => noteFailure('Redis connection', error));
  }

  /** Waits briefly. A process may start while Redis is down. */
  async connected(): Promise<void> {
    if (this.client.status === 'ready') return;
    await once(this.client, 'ready', { signal: AbortSignal.timeout(3000) }).catch(() => {});
  }

  async send<T>(
    kind: 'read' | 'write',
    purpose: Purpose,
    command: (client: Redis | Cluster) => Promise<T>,
  ): Promise<T> {
    if (this.inFlight >= MAX_IN_FLIGHT) throw new Refused('too many Redis commands are in flight');
    const startMs = performance.now();
    operations(purpose).value++;
    this.inFlight++;
    try {
      return await command(this.client);
    } catch (error) {
      this.failures++;
      throw error;
    } finally {
      this.inFlight--;
      redisDurations[kind].observeSince(startMs);
    }
  }

  /** ioredis sends the script's text again when Redis has forgotten it. */
  script<Reply>(name: string, lua: string): Script<Reply> {
    this.client.defineCommand(name, { lua });
    const run = Reflect.get(this.client, name) as (...values: unknown[]) => Promise<Reply>;
    return (keys, values, purpose = 'request') =>
      this.send('write', purpose, () => run.call(this.client, keys.length, keys, values));
  }

  /** A key on each master, dead ones too: ioredis drops those from its connections, but not from its map of slots. */
  heartbeatKeys(): string[] {
    const tags = this.client instanceof Cluster ? tagOnEachMaster('heartbeat', this.client.slots) : [];
    return (tags.length > 0 ? tags : ['heartbeat']).map((tag) => `${this.namespace}:${tag}`);
  }

  /** Throws unless all are connected. */
  masters(): Redis[] {
    const connected = this.client instanceof Cluster ? this.client.nodes('master') : [this.client];
    if (connected.length < this.heartbeatKeys().length) throw new Error('a Redis master is not connected');
    return connected;
  }

  close(): void {
    this.client.disconnect();
  }
}
