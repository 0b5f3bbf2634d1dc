// How far apart two sets of runs are, and how well that is known. One run is one observation.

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
