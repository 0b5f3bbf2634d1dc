// How far apart two sets of runs are, and how well that is known. One run is one observation.
import { studentTail } from '../student.ts';

export interface Difference {
  /** The candidate's mean less the baseline's. */
  estimate: number;
  standardError: number;
  degrees: number;
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function sumOfSquares(values: number[]): number {
  const centre = mean(values);
  return values.reduce((sum, value) => sum + (value - centre) ** 2, 0);
}

/** Welch's test, for sets that were measured apart and need not be equally noisy. */
export function welch(baseline: number[], candidate: number[]): Difference {
  const sides = [baseline, candidate].map((values) => {
    const degrees = values.length - 1;
    return { degrees, variance: sumOfSquares(values) / degrees / values.length };
  });
  const variance = sides.reduce((sum, side) => sum + side.variance, 0);
  const spread = sides.reduce((sum, side) => sum + side.variance ** 2 / side.degrees, 0);
  return {
    estimate: mean(candidate) - mean(baseline),
    standardError: Math.sqrt(variance),
    degrees: spread > 0 ? variance ** 2 / spread : baseline.length + candidate.length - 2,
  };
}

/**
 * For runs that took turns, in order of time. Each two pairs form a block, and what a block's runs share is drift
 * rather than noise. Blocks of one pair would remove a little more drift, but leave ten pairs only 9 degrees of
 * freedom where these leave 14, which costs more power than it wins at the small error rates used here.
 */
export function blocked(baseline: number[], candidate: number[]): Difference {
  const pairs = baseline.length;
  const estimate = mean(candidate) - mean(baseline);
  const blocks = Math.floor(pairs / 2);
  let residual = 0;
  for (let block = 0; block < blocks; block++) {
    const part = (values: number[]): number[] => values.slice(2 * block, block < blocks - 1 ? 2 * block + 2 : pairs);
    residual += sumOfSquares([...part(baseline), ...part(candidate).map((value) => value - estimate)]);
  }
  const degrees = 2 * pairs - blocks - 1;
  return { estimate, standardError: Math.sqrt((2 * residual) / degrees / pairs), degrees };
}

const NORMAL_DEGREES = 10_000;
/** In median absolute deviations, of which a normal distribution's standard deviation is 1.48. */
const CLIP_AT_DEVIATIONS = 4;

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Mann and Whitney's test, one-sided, by the normal approximation, which errs on the safe side in the tails. */
export function rankChance(baseline: number[], candidate: number[]): number {
  const pairs = baseline.length * candidate.length;
  let lead = 0;
  for (const before of baseline) for (const after of candidate) lead += Math.sign(after - before) / 2;
  const deviation = Math.sqrt((pairs * (baseline.length + candidate.length + 1)) / 12);
  return studentTail((Math.abs(lead) - 0.5) / deviation, NORMAL_DEGREES);
}

/**
 * A neighbour's burst makes one run in ten stand far from the others, and would hide a real change. Such runs are
 * pulled in towards their side's median before the test. As in Huber's estimator, the error grows by their share.
 * Runs that fall into two clusters would be clipped into a false alarm, so the ranks must show the change as well.
 */
export function despiteOutliers(
  test: typeof welch,
  baseline: number[],
  candidate: number[],
  alpha: number,
): Difference {
  if (rankChance(baseline, candidate) >= alpha) return test(baseline, candidate);
  const sides = [baseline, candidate].map((values) => ({ values, centre: median(values) }));
  const deviations = sides.flatMap(({ values, centre }) => values.map((value) => Math.abs(value - centre)));
  // Where most runs tie, as whole milliseconds do, the rest are not outliers.
  const reach = CLIP_AT_DEVIATIONS * median(deviations) || Infinity;
  const [before = [], after = []] = sides.map(({ values, centre }) =>
    values.map((value) => Math.min(Math.max(value, centre - reach), centre + reach)),
  );
  const clipped = deviations.filter((deviation) => deviation > reach).length;
  const { estimate, standardError, degrees } = test(before, after);
  return { estimate, standardError: standardError / (1 - clipped / deviations.length), degrees };
}
