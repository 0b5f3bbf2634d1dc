// One try of one fleet against the SLO, as cheaply as it can be judged. The plan's search is made of these.
import { checkServed, checkSlo } from '../analysis/objectives.ts';
import { Tally } from '../analysis/tally.ts';
import { plural } from '../core/format.ts';
import { expectedUsers } from '../core/schedule.ts';
import type { Summary, Timeline } from '../core/summary.ts';
import type { Check } from '../core/verdict.ts';
import type { Fleet, JourneyModel, Model } from './model.ts';
import { latencyLimitMs, type Peak } from './peak.ts';
import { World } from './simulator/world.ts';
import { complete, type Work } from './work.ts';

/** A trial plays about this many requests where a part of the fleet can stand for the whole. */
const USUAL_REQUESTS = 100_000;
/** Where it cannot, it plays up to this many: more for the count itself than for the questions around it. */
export const MOST_REQUESTS = { count: 2_000_000, aside: 200_000 };
/** Past so many played users, stages are cut to a length by which queues have long settled. */
export const LONG_RUN = { users: 3_000_000, stageMs: 300_000 };
const MIN_PLAYED_STOCK = 100;
/** A played part sees each hold of a store stretched. That may take up this much of the latency limit. */
const MAX_STRETCHED_HOLD = 0.01;
const NEGLIGIBLE_QUEUE = 0.1;

export interface Trial {
  fleet: Fleet;
  verdict: 'pass' | 'fail';
  /** The objectives that were missed. */
  misses: Check[];
  summary: Summary;
  timeline: Timeline;
  /** The part of the fleet and of the users that was played. The summary's counts are of that part. */
  playedShare: number;
  /** True where long stages were cut to `LONG_RUN.stageMs`. */
  isShortened: boolean;
}

export interface TrialOptions {
  /** Servers are alike and get equal shares of the users, so a part can stand for the whole. Left out: all is played. */
  share?: number;
  /** Stops once no ending could pass. The summary then covers only the start. */
  givesUp?: boolean;
}

/** The longest single hold of a store whose queue could matter. */
function longestHoldMs(model: Model, peak: Peak): number {
  const { mysql, redis, stock } = model;
  const commitMs =
    mysql?.batchSize === 1 && peak.writesPerSecond > 0 ? mysql.lockHoldMs + 1000 / mysql.insertsPerSecond : 0;
  const sellsOutAtOnce = stock * commitMs < NEGLIGIBLE_QUEUE * latencyLimitMs(model);
  return Math.max(sellsOutAtOnce ? 0 : commitMs, redis ? 1000 / redis.opsPerSecond : 0);
}

/** The smallest part of the fleet that still shows the winners' tail and the stores' queues as they are. */
export function shareToPlay(model: Model, peak: Peak, mostRequests = MOST_REQUESTS.count): number {
  const { stock, traffic, cost, stepCosts, outcomeCosts } = model;
  const requests = (expectedUsers(traffic.stages) * peak.requestsPerSecond) / peak.usersPerSecond;
  const isRandom = [cost, ...stepCosts.values(), ...outcomeCosts.values()].some(
    ({ distribution = 'fixed' }) => distribution !== 'fixed',
  );
  const faithful = Math.max(
    isRandom ? MIN_PLAYED_STOCK / stock : 0,
    longestHoldMs(model, peak) / (MAX_STRETCHED_HOLD * latencyLimitMs(model)),
  );
  return Math.min(1, Math.max(USUAL_REQUESTS / requests, Math.min(faithful, mostRequests / requests)));
}

/** Bursts keep their length, so they weigh more in what is left. A slight overload of hours is left to the bounds. */
function withShortStages(model: Model, share: number): Model {
  const { traffic, opensAtMs } = model;
  const isLong = expectedUsers(traffic.stages) * share > LONG_RUN.users && opensAtMs === 0;
  if (!isLong || traffic.stages.every(({ durationMs }) => durationMs <= LONG_RUN.stageMs)) return model;
  const stages = traffic.stages.map((stage) => ({
    ...stage,
    durationMs: Math.min(stage.durationMs, LONG_RUN.stageMs),
  }));
  return { ...model, traffic: { ...traffic, stages } };
}

/** Whether the SLO is missed even if everything still to come goes perfectly. */
function isHopeless({ model, counts, expectedUsers: users }: World): boolean {
  // Poisson arrivals may bring more users than expected.
  const mostUsers = users + 6 * Math.sqrt(users) + 6;
  const stepsOf = ({ steps }: JourneyModel): number =>
    steps.reduce((sum, { clicks, times }) => sum + clicks * times, 0);
  const mostSteps = mostUsers * Math.max(...model.journeys.map(stepsOf));
  return counts.unservedUsers > (1 - model.slo.servedShare) * mostUsers || counts.stepsOverP99 > 0.01 * mostSteps + 1;
}

export function* tryFleet(model: Model, fleet: Fleet, { share, givesUp = false }: TrialOptions = {}): Work<Trial> {
  const tally = new Tally();
  const servers = Math.ceil(fleet.appServers * (share ?? 1));
  const played = share === undefined ? model : withShortStages(model, servers / fleet.appServers);
  const world = new World(played, fleet, tally, servers);
  while (!world.isOver && !(givesUp && isHopeless(world))) {
    world.advance();
    yield `Trying ${plural(fleet.appServers, 'server')}: ${world.progress}`;
  }
  const summary = tally.summary();
  const { writes, lostWrites } = world.counts;
  // With no sell-out to judge before, a few writes that all fail could hide among the reads.
  const ofWrites =
    model.writeShare && writes > 0 ? [checkServed(1 - lostWrites / writes, model.slo.servedShare, ' of writes')] : [];
  const misses = [...checkSlo(summary, model.slo), ...ofWrites].filter(({ verdict }) => verdict === 'fail');
  const verdict = misses.length > 0 ? 'fail' : 'pass';
  return {
    fleet,
    verdict,
    misses,
    summary,
    timeline: tally.timeline(),
    playedShare: world.share,
    isShortened: played !== model,
  };
}

/** Plays the whole fleet. */
export function simulateModel(model: Model, fleet: Fleet): Trial {
  return complete(tryFleet(model, fleet));
}
