// The fewest application servers that meet the SLO in the simulator.
import { MAX_SERVERS } from '../core/config/system.ts';
import type { Model } from './model.ts';
import { type Peak, peakOf } from './peak.ts';
import { busyServers, roundUp } from './resources.ts';
import { MOST_REQUESTS, shareToPlay, tryFleet } from './trial.ts';
import { complete, type Work } from './work.ts';

/** Multiples of the first guess. A fleet that fails at the last has something other than its size against it. */
const LARGER = [1.25, 2, 8, 64];
const FEWER_LARGER = [2, 16];
const FIRST_STEP_DOWN = 0.1;

/** Whether the stores have room for a fleet's connections is a plain sum, checked once the count is known. */
export function withoutConnectionCaps(model: Model): Model {
  const { redis, mysql } = model;
  return {
    ...model,
    redis: redis && { ...redis, maxClients: Infinity },
    mysql: mysql && { ...mysql, maxConnections: Infinity },
  };
}

export function largestWorthTrying(model: Model, peak: Peak): number {
  return model.app ? Math.min(MAX_SERVERS, roundUp(busyServers(model, peak)) * LARGER.at(-1)!) : 1;
}

/** null where no count works. With `atLeast` it is a quicker search, which tries no smaller fleet and fewer larger. */
export function* findMinimum(model: Model, peak: Peak, redisNodes: number, atLeast?: number): Work<number | null> {
  const uncapped = withoutConnectionCaps(model);
  const options = {
    share: shareToPlay(model, peak, atLeast ? MOST_REQUESTS.aside : MOST_REQUESTS.count),
    givesUp: true,
  };
  function* passes(appServers: number): Work<boolean> {
    return (yield* tryFleet(uncapped, { appServers, redisNodes }, options)).verdict === 'pass';
  }

  const guess = Math.max(atLeast ?? 1, roundUp(busyServers(model, peak)));
  const most = Math.max(guess, largestWorthTrying(model, peak));
  const factors = atLeast ? FEWER_LARGER : LARGER;
  let failing = (atLeast ?? 1) - 1;
  let passing: number | undefined;
  for (const count of new Set([guess, ...factors.map((factor) => Math.min(most, Math.ceil(guess * factor)))])) {
    if (yield* passes(count)) {
      passing = count;
      break;
    }
    failing = count;
  }
  if (passing === undefined) return null;

  // Steps down from the guess grow until one fails, and then the gap is halved.
  for (let step = Math.ceil(passing * FIRST_STEP_DOWN); passing - failing > 1; step *= 2) {
    const count: number = Math.max(passing - step, Math.floor((passing + failing) / 2));
    if (yield* passes(count)) passing = count;
    else failing = count;
  }
  return passing;
}

export function simulatedMinimum(model: Model, redisNodes = 1): number | null {
  return complete(findMinimum(model, peakOf(model), redisNodes));
}
