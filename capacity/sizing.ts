// The count for one model: the bounds and the simulator together, or what stands in the way of any count.
import { MAX_REDIS_NODES, MAX_SERVERS, type Planning } from '../core/config/system.ts';
import { UsageError } from '../core/errors.ts';
import { formatCount, formatMs, plural } from '../core/format.ts';
import type { Fleet, Model } from './model.ts';
import { type Peak, peakOf } from './peak.ts';
import {
  asCluster,
  describeUse,
  fleetForUtilization,
  longestTurnMs,
  rank,
  type Resource,
  type Use,
  usesOf,
} from './resources.ts';
import type { Counts } from './rule-of-thumb.ts';
import { findMinimum, largestWorthTrying, withoutConnectionCaps } from './search.ts';
import { MOST_REQUESTS, shareToPlay, type Trial, tryFleet } from './trial.ts';
import type { Work } from './work.ts';

const MORE_REDIS = [1.5, 2, 4, 16];

/** Why no count works. */
export interface Obstacle {
  resource: Resource;
  /** `load` is a store's ceiling, `connections` its cap on clients, and `latency` a request that is too slow alone. */
  kind: 'load' | 'connections' | 'latency';
  reason: string;
}

export interface Sizing {
  model: Model;
  peak: Peak;
  /** Spares included. Where there is an obstacle, what the application tier alone would need. */
  fleet: Fleet;
  /** The servers that keep each application resource under the limit. */
  forUtilization: number;
  /** The fewest that meet the SLO in the simulator. */
  minimum: number | null;
  /** The bottleneck first. */
  uses: Use[];
  obstacle: Obstacle | null;
}

export function countsOf({ model, fleet }: Sizing): Counts {
  return { appServers: model.app && fleet.appServers, redisNodes: model.redis && fleet.redisNodes };
}

function* tryLargest(model: Model, peak: Peak, redisNodes: number): Work<Trial> {
  const fleet = { appServers: largestWorthTrying(model, peak), redisNodes };
  return yield* tryFleet(withoutConnectionCaps(model), fleet, {
    share: shareToPlay(model, peak, MOST_REQUESTS.aside),
    givesUp: true,
  });
}

/** The model with one store's limit taken away. */
const WITHOUT: Partial<Record<Resource, (model: Model) => Model>> = {
  'redis.hotKey': (model) => ({ ...model, redis: null }),
  'redis.node': (model) => ({ ...model, redis: null }),
  'mysql.hotRow': ({ mysql, ...rest }) => ({
    ...rest,
    mysql: mysql && { ...mysql, lockHoldMs: 0, lockPerOrderMs: 0, lockPerWaiterMs: 0 },
  }),
  'mysql.writes': ({ mysql, ...rest }) => ({ ...rest, mysql: mysql && { ...mysql, insertsPerSecond: Infinity } }),
};

function explain(use: Use, { mysql }: Model, { appServers }: Fleet): string {
  if (use.utilization >= 1) return `${describeUse(use)} More servers only lengthen its queue.`;
  if (use.resource !== 'mysql.hotRow' || !mysql || mysql.batchSize === 1)
    return `${describeUse(use)} The wait for it breaks the SLO.`;
  const wait = formatMs(longestTurnMs(mysql, appServers));
  return `${plural(appServers, 'server')} take turns to commit their batches to one row, so an order can wait ${wait}.`;
}

/** Takes the stores' limits away, all at once and then in turn, to see what stands between any fleet and the SLO. */
function* diagnose(model: Model, peak: Peak, fleet: Fleet): Work<Obstacle> {
  const bare = yield* tryLargest({ ...model, redis: null, mysql: null }, peak, 1);
  const uses = usesOf(model, peak, fleet);
  // With every node that could be added, only the hot key would be left on its own.
  const hasHotKey = uses.some(({ resource }) => resource === 'redis.hotKey');
  const suspects = uses
    .filter(({ resource }) => resource in WITHOUT && !(hasHotKey && resource === 'redis.node'))
    .sort((a, b) => b.utilization - a.utilization);
  let [culprit] = suspects;
  if (bare.verdict === 'fail' || !culprit) {
    const reason = `A request is too slow even on idle servers. ${bare.misses[0]?.message ?? ''}`.trim();
    const isCpu = model.cost.cpuMs > 0 && model.cost.cpuMs * 2 > model.cost.serviceMs;
    return { resource: isCpu ? 'app.cpu' : 'app.threads', kind: 'latency', reason };
  }
  for (const use of suspects.length > 1 ? suspects : []) {
    if ((yield* findMinimum(WITHOUT[use.resource]!(model), peak, fleet.redisNodes, fleet.appServers)) === null)
      continue;
    culprit = use;
    break;
  }
  return { resource: culprit.resource, kind: 'load', reason: explain(culprit, model, fleet) };
}

function connectionObstacle({ app, mysql, redis }: Model, { appServers }: Fleet): Obstacle | null {
  const tooMany = (resource: Resource, each: number, cap: number, name: string): Obstacle | null => {
    const opened = `${plural(appServers, 'server')} with ${plural(each, 'connection')} each open`;
    const reason = `${opened} ${formatCount(appServers * each)}, and ${name} is ${formatCount(cap)}.`;
    return appServers * each > cap ? { resource, kind: 'connections', reason } : null;
  };
  return (
    (app && mysql && tooMany('mysql.connections', app.dbPoolSize, mysql.maxConnections, "MySQL's max_connections")) ??
    (app && redis && tooMany('redis.node', redis.clientsPerServer, redis.maxClients, "Redis's maxclients"))
  );
}

/** `findsMinimum: false` is quicker: it tries no fleet smaller than the utilisation limit asks for. */
export function* size(model: Model, planning: Planning, { findsMinimum = true } = {}): Work<Sizing> {
  const peak = peakOf(model);
  const bound = fleetForUtilization(model, peak, planning);
  if (bound.appServers > MAX_SERVERS) {
    throw new UsageError(
      `This needs over ${formatCount(MAX_SERVERS)} servers, which is past the limit. Check the rates and their units.`,
    );
  }
  const atLeast = findsMinimum ? undefined : bound.appServers;
  let { redisNodes } = bound;
  let minimum = yield* findMinimum(model, peak, redisNodes, atLeast);
  let obstacle = minimum === null ? yield* diagnose(model, peak, bound) : null;

  // Steps that pile up, as at the opening, can ask more of Redis than the scheduled rate shows.
  for (const factor of obstacle?.resource.startsWith('redis.') ? MORE_REDIS : []) {
    const more = Math.min(MAX_REDIS_NODES, asCluster(Math.ceil(bound.redisNodes * factor)));
    if ((yield* tryLargest(model, peak, more)).verdict === 'fail') continue;
    [minimum, redisNodes] = [yield* findMinimum(model, peak, more, atLeast), more];
    if (minimum !== null) obstacle = null;
    break;
  }

  const spares = model.app ? planning.spares : 0;
  const fleet = { appServers: Math.max(minimum ?? 0, bound.appServers) + spares, redisNodes };
  obstacle ??= connectionObstacle(model, fleet);
  const isObstacle = ({ resource }: Use): number => Number(resource === obstacle?.resource);
  const uses = rank(usesOf(model, peak, fleet), planning.maxUtilization).sort((a, b) => isObstacle(b) - isObstacle(a));
  return { model, peak, fleet, forUtilization: bound.appServers, minimum, uses, obstacle };
}
