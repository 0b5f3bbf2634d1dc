// Which rate to play next: high enough for the slopes to show, and low enough that queues do not blur them.
import { busiest, type Limits, type LoadStep, meanMs, pooled } from './load-step.ts';

const TOP_UTILIZATION = 0.6;
/** A step past the planned ones stays under this even if its cost turns out to be in proportion to its rate. */
const WORST_UTILIZATION = 0.85;
/** A smaller rise would tell nothing new. */
const MIN_FURTHER_RISE = 1.4;
const WARM_UP_RATE = { least: 40, most: 200 };
/** Each step's readings vouch for no more than this multiple of its rate. */
const MAX_RISE = 4;
const MIN_SERVED_SHARE = 0.95;
const MAX_SLOWDOWN = 3;
/** A few milliseconds more on a fast answer are a collector or a neighbour, and no queue. */
const NOISE_MS = 20;

export function isSaturated(step: LoadStep, steps: LoadStep[]): boolean {
  const served = pooled(step.answers);
  if (served.count === 0 || served.count < step.requests * MIN_SERVED_SHARE) return true;
  const lighter = steps.filter((other) => other.usersPerSecond <= step.usersPerSecond && other.answers.length > 0);
  const unloadedMs = Math.min(...lighter.map((other) => meanMs(pooled(other.answers)).value));
  const loadedMs = meanMs(served).value;
  return loadedMs > unloadedMs * MAX_SLOWDOWN && loadedMs > unloadedMs + NOISE_MS;
}

function topRate(steps: LoadStep[], limits: Limits): number {
  const saturated = steps.filter((step) => isSaturated(step, steps));
  const heaviest = steps
    .filter((step) => !saturated.includes(step))
    .sort((a, b) => b.usersPerSecond - a.usersPerSecond)[0];
  const ceilings = saturated.map(
    (step) => step.usersPerSecond * Math.max(1 / MAX_RISE, (step.servedPerSecond * step.seconds) / step.requests),
  );
  if (heaviest) ceilings.push(heaviest.usersPerSecond / (busiest(heaviest, limits)?.share ?? 0));
  return TOP_UTILIZATION * Math.min(...ceilings);
}

function rounded(rate: number, maxRate: number): number {
  return Math.min(maxRate, Number(rate.toPrecision(2)));
}

/** Nothing is known yet, and the file's peak may be for a whole fleet. */
export function warmUpRate(count: number, maxRate: number): number {
  const rate = Math.min(WARM_UP_RATE.most, Math.max(WARM_UP_RATE.least, maxRate / MAX_RISE ** 2));
  return rounded(Math.min(maxRate / count, rate), maxRate);
}

/** Spreads `count` steps up to `maxRate`, or up to where the busiest resource is 60% used if that comes first. */
function plannedRate(warmUp: LoadStep, steps: LoadStep[], count: number, maxRate: number, limits: Limits): number {
  const top = Math.min(maxRate, topRate(steps.length > 0 ? steps : [warmUp], limits));
  // A cold system looks busier than it is, so the warm-up can lower the first rate only so far.
  const { usersPerSecond: warmRate } = warmUp;
  if (steps.length === 0) return rounded(Math.max(warmRate / MAX_RISE, Math.min(warmRate, top / count)), maxRate);
  const highestRate = Math.max(...steps.map((step) => step.usersPerSecond));
  // After an overshoot, the steps that are left fill the range beneath it.
  if (highestRate >= top) return rounded((top * (steps.length + 1)) / count, maxRate);
  return rounded(Math.min(highestRate * MAX_RISE, highestRate + (top - highestRate) / (count - steps.length)), maxRate);
}

/**
 * Batching, and an event loop, make each request cheaper as load rises, so the planned steps can end far below the
 * limit, with costs many times too high. This gives a further rate while use rises that slowly.
 */
function furtherRate(steps: LoadStep[], maxRate: number, limits: Limits): number | undefined {
  const [before, last] = steps
    .slice(-2)
    .map((step) => ({ rate: step.usersPerSecond, share: busiest(step, limits)?.share ?? NaN }));
  if (!before || !last || last.rate <= before.rate || steps.some((step) => isSaturated(step, steps))) return undefined;
  const sharePerRate = Math.max(0, (last.share - before.share) / (last.rate - before.rate));
  const rate = Math.min(
    last.rate + (TOP_UTILIZATION - last.share) / sharePerRate,
    last.rate * Math.min(MAX_RISE, WORST_UTILIZATION / last.share),
    maxRate,
  );
  return rate >= last.rate * MIN_FURTHER_RISE ? rounded(rate, maxRate) : undefined;
}

/** The rate of the next step, or undefined when the ladder is done. It has at most twice `count` steps. */
export function nextRate(
  warmUp: LoadStep,
  steps: LoadStep[],
  count: number,
  maxRate: number,
  limits: Limits,
): number | undefined {
  if (steps.length < count) return plannedRate(warmUp, steps, count, maxRate, limits);
  return steps.length < 2 * count ? furtherRate(steps, maxRate, limits) : undefined;
}
