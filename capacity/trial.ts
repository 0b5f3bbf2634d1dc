// One try of one fleet against the SLO, as cheaply as it can be judged. The plan's search is made of these.
import { checkSlo } from '../analysis/objectives.ts';
import { Tally } from '../analysis/tally.ts';
import { expectedUsers } from '../core/schedule.ts';
import type { Summary, Timeline } from '../core/summary.ts';
import type { Check } from '../core/verdict.ts';
import type { Fleet, Model } from './model.ts';
import { World } from './simulator/world.ts';

const EVENTS_BETWEEN_CHECKS = 50_000;

export interface Trial {
  fleet: Fleet;
  verdict: 'pass' | 'fail';
  /** The objectives that were missed. */
  misses: Check[];
  summary: Summary;
  timeline: Timeline;
  /** The part of the fleet and of the users that was played. The summary's counts are of that part. */
  playedShare: number;
}

export interface TrialOptions {
  /** Servers are alike and get equal shares of the users, so a part of the fleet can stand for the whole. */
  playedServers?: number;
  /** Stops once too many users are unserved for any ending to pass. The summary then covers only the start. */
  givesUp?: boolean;
  onProgress?: ((playedPart: number) => void) | undefined;
}

export function simulateModel(model: Model, fleet: Fleet, options: TrialOptions = {}): Trial {
  const tally = new Tally();
  const world = new World(model, fleet, tally, options.playedServers);
  const users = expectedUsers(model.traffic.stages) * world.share;
  // Poisson arrivals may bring more users than expected.
  const hopelessUsers = (1 - model.slo.servedShare) * (users + 6 * Math.sqrt(users) + 6);
  while (!world.isOver && !(options.givesUp && world.counts.unservedUsers > hopelessUsers)) {
    world.advance(EVENTS_BETWEEN_CHECKS);
    options.onProgress?.(Math.min(1, world.counts.users / users));
  }
  const summary = tally.summary();
  const misses = checkSlo(summary, model.slo).filter(({ verdict }) => verdict === 'fail');
  const verdict = misses.length > 0 ? 'fail' : 'pass';
  return { fleet, verdict, misses, summary, timeline: tally.timeline(), playedShare: world.share };
}
