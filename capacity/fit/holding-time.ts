// How long a request holds a thread. Latency under load is not that, so only steps that show no queueing count.
import type { Distribution } from '../../core/config/system.ts';
import type { Estimate } from './least-squares.ts';
import { type Answers, deviationMs, growth, type LoadStep, meanMs, pooled, sum } from './load-step.ts';

const MIN_ANSWERS = 10;
/** How near the standard deviation over the mean must be to 0 for a fixed time, or to 1 for an exponential one. */
const SHAPE_TOLERANCE = 0.15;
const MAX_VARIATION = 3;

export interface HoldingTime {
  meanMs: Estimate;
  distribution: Distribution;
  variation: number;
}

/** The answers from each step whose mean cannot be told from the fastest step's. */
function unqueued(steps: LoadStep[], belongs: (answers: Answers) => boolean): Answers[] {
  const groups = steps
    .map((step) => step.answers.filter(belongs))
    .filter((answers) => pooled(answers).count >= MIN_ANSWERS)
    .map((answers) => ({ answers, ...meanMs(pooled(answers)) }));
  const ceilingMs = Math.min(...groups.map(({ value, margin }) => value + (margin ?? 0)));
  return groups.filter(({ value }) => value <= ceilingMs).flatMap(({ answers }) => answers);
}

/** The network's and the generator's part of an answer's time, where the server reports its own. */
export function outsideServerMs(steps: LoadStep[]): number {
  const gapsMs = steps.flatMap((step) => {
    const seconds = growth(step, 'app.requestSeconds')?.amount;
    const requests = growth(step, 'app.requests')?.amount;
    return seconds && requests ? [meanMs(pooled(step.answers)).value - (seconds * 1000) / requests] : [];
  });
  return gapsMs.length === 0 ? 0 : Math.max(0, Math.min(...gapsMs));
}

/** `elsewhereMs` is the part of an answer's time that the model charges to another resource. */
export function holdingTime(
  steps: LoadStep[],
  belongs: (answers: Answers) => boolean,
  elsewhereMs: (answers: Answers) => number,
): HoldingTime | undefined {
  const answers = unqueued(steps, belongs);
  if (answers.length === 0) return undefined;
  const moments = pooled(answers);
  const { value, margin } = meanMs(moments);
  const ownMs = value - sum(answers, (each) => each.count * elsewhereMs(each)) / moments.count;
  const variation = Math.min(MAX_VARIATION, deviationMs(moments) / value);
  const isNear = (shape: number): boolean => Math.abs(variation - shape) < SHAPE_TOLERANCE;
  const distribution = isNear(0) ? 'fixed' : isNear(1) ? 'exponential' : 'lognormal';
  return { meanMs: { value: Math.max(0, ownMs), margin }, distribution, variation };
}
