// A plan's application tier, shrunk until reference servers can play it on one machine. Each resource keeps its
// utilisation, so the same one runs out first.
import { formatCount, formatMs, formatNumber, plural } from '../../core/format.ts';
import { expectedUsersBy, scaleStages, scheduleDurationMs, type Stage } from '../../core/schedule.ts';
import type { AppModel, Cost, JourneyModel, Model } from '../model.ts';
import { peakOf } from '../peak.ts';
import { roundUp } from '../resources.ts';

/** The service's own work and its timers would blur anything shorter. */
const MIN_HOLD_MS = { thread: 20, connection: 10 };
const WINDOW_TRIALS = 200;

/** What the machine can play. */
export interface Room {
  servers: number;
  requestsPerSecond: number;
  sockets: number;
  dbConnections: number;
  durationMs: number;
}

export interface StandIn {
  model: Model & { app: AppModel };
  /** Its servers for each of the plan's. */
  fleetShare: number;
  /** What was changed, in words. */
  scaled: string[];
}

function between(stages: Stage[], fromMs: number, untilMs: number): Stage[] {
  let startMs = 0;
  return stages.flatMap((stage): Stage[] => {
    const [from, until] = [Math.max(0, fromMs - startMs), Math.min(stage.durationMs, untilMs - startMs)];
    const rateAt = (ms: number): number =>
      stage.fromPerSecond + ((stage.toPerSecond - stage.fromPerSecond) * ms) / stage.durationMs;
    startMs += stage.durationMs;
    return until > from ? [{ fromPerSecond: rateAt(from), toPerSecond: rateAt(until), durationMs: until - from }] : [];
  });
}

function busiestPart(stages: Stage[], durationMs: number): Stage[] {
  const spareMs = scheduleDurationMs(stages) - durationMs;
  if (spareMs <= 0) return stages;
  const usersFrom = (ms: number): number => expectedUsersBy(stages, ms + durationMs) - expectedUsersBy(stages, ms);
  const startsMs = Array.from({ length: WINDOW_TRIALS + 1 }, (_, i) => (spareMs * i) / WINDOW_TRIALS);
  const startMs = startsMs.reduce((best, ms) => (usersFrom(ms) > usersFrom(best) ? ms : best));
  return between(stages, startMs, startMs + durationMs);
}

/** Whole slots, each held for as long as makes their ceiling exactly `share` of what it was. */
function shrink(slots: number, holdMs: number, share: number, minHoldMs = 0): { slots: number; holdMs: number } {
  if (holdMs === 0) return { slots: roundUp(slots * share), holdMs };
  const whole = roundUp(slots * share * Math.max(1, minHoldMs / holdMs));
  return { slots: whole, holdMs: (holdMs * whole) / (slots * share) };
}

/** One kind of request, repeated as often as the plan's users make any. */
function plainJourneys(requestsPerUser: number): JourneyModel[] {
  const fewer = Math.max(1, Math.floor(requestsPerUser));
  const unused = { thinkMs: undefined, when: undefined, repeatWhile: undefined, poll: undefined };
  const journey = (times: number, weight: number): JourneyModel => ({
    name: `user of ${plural(times, 'request')}`,
    weight,
    steps: [{ name: 'request', ...unused, clicks: 1, times, isPurchase: false, outcomes: [] }],
  });
  const journeys = [journey(fewer, fewer + 1 - requestsPerUser), journey(fewer + 1, requestsPerUser - fewer)];
  return journeys.filter(({ weight }) => weight > 1e-9);
}

/** The mean request at the peak. Its time in Redis and on the hot row becomes plain service time. */
function meanCost(model: Model): Cost {
  const { redis, mysql, cost } = model;
  const peak = peakOf(model);
  const eachMs = (busy: number): number => (busy * 1000) / peak.requestsPerSecond;
  const inRedis = redis ? peak.redisOpsPerSecond / redis.opsPerSecond : 0;
  const onRow = mysql ? (peak.writesPerSecond * (mysql.lockHoldMs + mysql.lockPerOrderMs)) / 1000 : 0;
  const isSpread = cost.distribution === 'exponential' || (cost.distribution === 'lognormal' && cost.variation >= 0.5);
  const cpuMs = eachMs(peak.busyCores);
  return {
    serviceMs: Math.max(cpuMs, eachMs(peak.busyThreads - peak.busyDbConnections + inRedis + onRow)),
    distribution: isSpread ? 'exponential' : 'fixed',
    variation: 1,
    cpuMs,
    dbMs: eachMs(peak.busyDbConnections),
    redisOps: 0,
  };
}

function smallerServer(app: AppModel, cost: Cost, share: number): { app: AppModel; cost: Cost } {
  const cores = shrink(cost.cpuMs > 0 ? app.cores : 1, cost.cpuMs, share);
  const pool = shrink(app.dbPoolSize, cost.dbMs, share, MIN_HOLD_MS.connection);
  const shortestMs = Math.max(MIN_HOLD_MS.thread, cores.holdMs + pool.holdMs);
  const threads = shrink(app.maxThreads, cost.serviceMs + cost.dbMs, share, shortestMs);
  const fewer = (count: number): number => (count < Infinity ? roundUp(count * share) : count);
  return {
    app: {
      ...app,
      maxThreads: threads.slots,
      cores: cost.cpuMs > 0 ? cores.slots : Infinity,
      dbPoolSize: pool.slots,
      maxQueueSize: fewer(app.maxQueueSize),
      maxConnections: fewer(app.maxConnections),
      acceptCount: fewer(app.acceptCount),
    },
    cost: { ...cost, serviceMs: threads.holdMs - pool.holdMs, cpuMs: cores.holdMs, dbMs: pool.holdMs },
  };
}

function describeServer(app: AppModel, cost: Cost): string {
  return [
    `${plural(app.maxThreads, 'thread')} at ${formatMs(cost.serviceMs)}`,
    plural(app.maxConnections, 'connection'),
    cost.cpuMs > 0 && `${plural(app.cores, 'core')} at ${formatMs(cost.cpuMs)}`,
    cost.dbMs > 0 && `a pool of ${formatCount(app.dbPoolSize)} at ${formatMs(cost.dbMs)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** `servers` is the largest fleet of the plan that has to be played. */
export function standInFor(model: Model & { app: AppModel }, servers: number, room: Room): StandIn {
  const peak = peakOf(model);
  const cost = meanCost(model);
  const played = Math.min(servers, room.servers);
  const fleetShare = played / servers;
  const stages = busiestPart(model.traffic.stages, room.durationMs);
  const idleMs = model.client.connection === 'keep-alive' ? Math.min(model.app.keepAliveTimeoutMs, room.durationMs) : 0;
  const sockets = (fleetShare * peak.usersPerSecond * (idleMs + Math.min(model.client.timeoutMs, 2000))) / 1000;
  const serverShare = Math.min(
    1,
    room.requestsPerSecond / (fleetShare * peak.requestsPerSecond),
    room.sockets / sockets,
    cost.dbMs > 0
      ? room.dbConnections / (played * model.app.dbPoolSize * Math.max(1, MIN_HOLD_MS.connection / cost.dbMs))
      : 1,
  );
  const small = smallerServer(model.app, cost, serverShare);
  const addedMs = small.cost.serviceMs + small.cost.dbMs - cost.serviceMs - cost.dbMs;
  const limitsMs = Object.entries(model.slo.latencyMs).map(([name, ms]) => [name, ms && ms + addedMs]);
  const [before, after] = [describeServer(model.app, cost), describeServer(small.app, small.cost)];
  const rateShare = fleetShare * serverShare;
  const scaled = [
    fleetShare < 1 && `${plural(played, 'server')} stand for ${formatCount(servers)}.`,
    before !== after && `A server has ${after}, in place of ${before}.`,
    rateShare < 1 &&
      `Traffic peaks at ${formatNumber(peak.requestsPerSecond * rateShare)} requests/s, in place of ${formatNumber(peak.requestsPerSecond)}.`,
    addedMs >= 1 && `Latency limits and the timeout are ${formatMs(addedMs)} longer, as a request is.`,
    stages !== model.traffic.stages && `Only the busiest ${formatMs(room.durationMs)} of the traffic are played.`,
    small.cost.distribution !== model.cost.distribution &&
      `Service times are ${small.cost.distribution}, not lognormal.`,
  ].filter((line) => line !== false);
  return {
    model: {
      ...model,
      ...small,
      traffic: { ...model.traffic, stages: scaleStages(stages, rateShare) },
      journeys: plainJourneys(peak.requestsPerSecond / peak.usersPerSecond),
      client: { ...model.client, timeoutMs: model.client.timeoutMs + addedMs },
      slo: { ...model.slo, latencyMs: Object.fromEntries(limitsMs) },
      ...{ redis: null, mysql: null, stepCosts: new Map(), outcomeCosts: new Map(), writeShare: null },
      ...{ funnelPassShare: 1, cacheHitShare: 0, opensAtMs: 0, stock: Infinity },
    },
    fleetShare,
    scaled,
  };
}
