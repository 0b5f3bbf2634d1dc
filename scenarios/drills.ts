import type { DrillPromise, FaultInput, FaultKind } from '../core/config/faults.ts';
import type { ConfigInput } from '../core/config/file.ts';

export interface Drill {
  name: string;
  description: string;
  /** How long each fault lasts, at most. The load is stretched to leave room for recovery. */
  faultMs: number;
  faults: FaultInput[];
  service?: ConfigInput['service'];
  /** What the default strategy promises of the first fault, beyond a clean audit. */
  promises?: DrillPromise[];
}

/** Just inside the opening burst, as the last unit goes, and across the close. */
export const AIMS = ['opening + 50ms', 'last-unit', 'close - 200ms'];

const BRIEF_MS = 1000;
/** Longer than a lease of the Redis gate, and than the sale switch may take to trip. */
const LONG_MS = 2500;
/** Longer than the order backlog may grow old before an alert, with a timed check to spare. */
const VERY_LONG_MS = 5000;

function drill(name: string, kind: FaultKind, description: string, extras: Partial<Drill> = {}): Drill {
  const { faultMs = BRIEF_MS } = extras;
  const faults = AIMS.map((at) => ({ do: kind, at, for: `${faultMs}ms` }));
  return { name, description, faultMs, faults, ...extras };
}

const redisDown: Partial<Drill> = { faultMs: LONG_MS, promises: ['switch trips'] };
const ownOrders: Partial<Drill> = { service: { topology: { orderDatabase: true } }, promises: ['wins go on'] };

export const DRILLS: Drill[] = [
  drill('service-killed', 'service.kill', 'One of two service processes gets kill -9'),
  drill('service-frozen', 'service.freeze', 'One process is frozen for longer than a lease', { faultMs: LONG_MS }),
  drill('rolling-restart', 'service.rolling-restart', 'Each process behind nginx is restarted in turn', {
    service: { topology: { nginx: true } },
    faultMs: LONG_MS,
  }),
  drill('clock-skewed', 'service.skew-clock', "One process's clock jumps an hour ahead, and back"),

  drill('redis-killed', 'redis.kill', 'Redis gets kill -9, and comes back empty', redisDown),
  drill('redis-wiped', 'redis.wipe', 'Every key is deleted'),
  drill('redis-old-snapshot', 'redis.restore-snapshot', 'Redis restarts from an old snapshot'),
  drill('redis-scripts-flushed', 'redis.flush-scripts', 'Its scripts are flushed over and over'),
  drill('redis-master-lost', 'redis.kill', 'The busiest master of a cluster is killed', {
    ...redisDown,
    service: { topology: { redisMasters: 3 } },
  }),

  drill('database-killed', 'database.kill', 'The database gets kill -9, and recovers from its log'),
  drill('connections-killed', 'database.kill-connections', "The service's connections are killed over and over"),
  drill('hot-row-held', 'database.hold-hot-row', "Another session holds the sale's row", { faultMs: LONG_MS }),
  drill('orders-slow', 'order-database.delay', 'Each reply of the order database is 300 ms late', ownOrders),
  drill('orders-down', 'order-database.kill', 'The order database is killed', {
    ...ownOrders,
    faultMs: VERY_LONG_MS,
    promises: ['wins go on', 'backlog alert'],
  }),
  drill('replica-stalled', 'replica.stall', 'The replica stops applying changes', {
    service: { topology: { orderDatabase: true, replica: true } },
    faultMs: VERY_LONG_MS,
    promises: ['wins go on', 'replica alert'],
  }),

  drill('redis-delay', 'redis.delay', 'Each reply of Redis is 300 ms late'),
  drill('redis-black-hole', 'redis.black-hole', 'Nothing passes to or from Redis', redisDown),
  drill('redis-reply-dropped', 'redis.drop-reply', 'Redis runs commands whose replies are lost'),
  drill('database-delay', 'database.delay', 'Each reply of the database is 300 ms late'),
  drill('database-black-hole', 'database.black-hole', 'Nothing passes to or from the database', { faultMs: LONG_MS }),
  drill('database-reply-dropped', 'database.drop-reply', 'The database commits, and the reply is lost'),
  drill('orders-black-hole', 'order-database.black-hole', 'Nothing passes to or from the order database', ownOrders),
  drill('orders-reply-dropped', 'order-database.drop-reply', 'Orders are written, and the reply is lost', ownOrders),

  drill('warm-up-twice', 'operator.warm-up', 'Two warm-ups run at once, in mid-sale'),
  drill('two-drains', 'operator.second-drain', 'A second drain job runs beside those of the service'),
  drill('drain-killed', 'operator.kill-drain', 'The only drain job gets kill -9', {
    service: { settings: { roles: ['catalogue', 'sale', 'orders', 'monitor'] } },
    promises: ['wins go on'],
  }),
  drill('switch-flipped', 'operator.flip-switch', 'The sale is paused and resumed over and over'),
];
