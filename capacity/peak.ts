// The work that the highest scheduled rate brings each second, retries apart.
import { expectedUsers, expectedUsersBy, peakPerSecond, scaleStages } from '../core/schedule.ts';
import { answersOf } from './answers.ts';
import type { Cost, Model } from './model.ts';
import { World } from './simulator/world.ts';

const SAMPLED_USERS = 5000;

/** A user's mean number of requests, by step name. */
export type Visits = Map<string, number>;

export interface Peak {
  usersPerSecond: number;
  requestsPerSecond: number;
  writesPerSecond: number;
  redisOpsPerSecond: number;
  // By Little's law, a rate times a holding time is the number that are held at once.
  /** Apart from Redis and the hot row. */
  busyThreads: number;
  busyCores: number;
  /** Apart from the hot row. */
  busyDbConnections: number;
}

/** Counted in a small run on a system with no limits, since the answers decide which steps are taken. */
function sampleVisits(model: Model): Visits {
  const { traffic, stock } = model;
  const part = Math.min(1, SAMPLED_USERS / expectedUsers(traffic.stages));
  const small: Model = {
    ...model,
    app: null,
    redis: null,
    mysql: null,
    client: { ...model.client, retries: 0 },
    traffic: { arrivals: 'even', stages: scaleStages(traffic.stages, part) },
    stock: stock * part,
  };
  const requests: Visits = new Map();
  const sink = {
    sample: ({ step }: { step: string }) => requests.set(step, (requests.get(step) ?? 0) + 1),
    userEnd() {},
  };
  const world = new World(small, { appServers: 1, redisNodes: 1 }, sink);
  world.advance(Infinity);
  return new Map([...requests].map(([step, count]) => [step, count / world.counts.users]));
}

export function hasBranches({ journeys }: Model): boolean {
  return journeys.some(({ steps }) => steps.some((step) => step.when ?? step.repeatWhile ?? step.poll));
}

export function visitsOf(model: Model): Visits {
  if (hasBranches(model)) return sampleVisits(model);
  const totalWeight = model.journeys.reduce((sum, { weight }) => sum + weight, 0);
  const visits: Visits = new Map();
  for (const { weight, steps } of model.journeys) {
    for (const { name, clicks, times } of steps)
      visits.set(name, (visits.get(name) ?? 0) + (clicks * times * weight) / totalWeight);
  }
  return visits;
}

export function requestsPerUser(visits: Visits): number {
  return [...visits.values()].reduce((sum, requests) => sum + requests, 0);
}

/** The highest rate of new users until so many have come after the opening. */
function peakUntil({ traffic: { stages }, opensAtMs }: Model, users: number): number {
  let left = users + expectedUsersBy(stages, opensAtMs);
  let peak = 0;
  for (const stage of stages) {
    const { fromPerSecond: from, toPerSecond: to } = stage;
    const inStage = expectedUsers([stage]);
    // On a straight ramp, the square of the rate grows evenly with the users who have come.
    const reached = left < inStage ? Math.sqrt(from ** 2 + ((to ** 2 - from ** 2) * left) / inStage) : to;
    peak = Math.max(peak, from, reached);
    if ((left -= inStage) <= 0) break;
  }
  return peak;
}

/** The longest that the SLO lets the slower users wait. */
export function latencyLimitMs({ slo, client }: Model): number {
  const { p90, p95, p99, p999, max } = slo.latencyMs;
  return Math.min(client.timeoutMs, ...[p90, p95, p99, p999, max].map((limit) => limit ?? Infinity));
}

/**
 * With a stock, every purchase writes until it is gone, and none after. What matters is whether the last winner is
 * answered in time, so the writes are spread over the time to sell out and the wait that the SLO leaves.
 */
function winsPerSecond(model: Model, purchasesPerUser: number, winMs: number): number {
  const sellingPerSecond = purchasesPerUser * peakUntil(model, model.stock / purchasesPerUser);
  const wins = Math.min(model.stock, purchasesPerUser * expectedUsers(model.traffic.stages));
  const allowedSeconds = Math.max(0, latencyLimitMs(model) - winMs) / 1000;
  return wins / (wins / sellingPerSecond + allowedSeconds);
}

export function peakOf(model: Model, visits = visitsOf(model)): Peak {
  const { funnelPassShare, cacheHitShare, writeShare, stock } = model;
  const usersPerSecond = peakPerSecond(model.traffic.stages);
  const byName = new Map(model.journeys.flatMap(({ steps }) => steps.map((step) => [step.name, step] as const)));
  const steps = [...byName.values()].map((step) => ({
    isPurchase: step.isPurchase,
    perUser: visits.get(step.name) ?? 0,
    answers: answersOf(step, model),
  }));
  const purchases = steps.filter((step) => step.isPurchase);
  const purchasesPerUser = funnelPassShare * purchases.reduce((sum, step) => sum + step.perUser, 0);
  const winMs = Math.max(0, ...purchases.map(({ answers }) => answers.won.cost.serviceMs));
  const winShare =
    stock < Infinity && purchasesPerUser * usersPerSecond > 0
      ? winsPerSecond(model, purchasesPerUser, winMs) / (purchasesPerUser * usersPerSecond)
      : 1;

  const peak: Peak = {
    usersPerSecond,
    requestsPerSecond: usersPerSecond * requestsPerUser(visits),
    writesPerSecond: 0,
    redisOpsPerSecond: 0,
    busyThreads: 0,
    busyCores: 0,
    busyDbConnections: 0,
  };
  const add = (perSecond: number, { serviceMs, cpuMs, dbMs, redisOps }: Cost, writes: boolean): void => {
    if (writes) peak.writesPerSecond += perSecond;
    peak.redisOpsPerSecond += perSecond * redisOps * (writes ? 1 : 1 - cacheHitShare);
    peak.busyThreads += (perSecond * (serviceMs + dbMs)) / 1000;
    peak.busyCores += (perSecond * cpuMs) / 1000;
    peak.busyDbConnections += (perSecond * dbMs) / 1000 / (writes ? (model.mysql?.batchSize ?? 1) : 1);
  };
  for (const { isPurchase, perUser, answers } of steps) {
    const offered = usersPerSecond * perUser;
    const passed = isPurchase ? offered * funnelPassShare : offered;
    const writing = passed * (writeShare ?? (isPurchase ? winShare : 0));
    const otherwise = !isPurchase ? answers.usual : stock < Infinity ? answers.soldOut : answers.won;
    add(offered - passed, answers.turnedAway.cost, false);
    add(writing, answers.won.cost, true);
    add(passed - writing, otherwise.cost, false);
  }
  return peak;
}
