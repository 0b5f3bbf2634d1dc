// Gunther's Universal Scalability Law: X(N) = γN / (1 + α(N − 1) + βN(N − 1)).
// α is the share of work that queues for one resource, and β the cost of each pair keeping in step.
import { levenbergMarquardt } from 'ml-levenberg-marquardt';
import { leastSquares, standardErrors } from './least-squares.ts';

/** Three coefficients, and as many points again to judge them by. */
export const MIN_USL_POINTS = 6;
/** Points closer together than this factor are one level, measured several times. */
const MIN_SPREAD = 2;
/** The law extrapolates badly, so anything past this multiple of the measured range is labelled. */
const TRUSTED_RANGE = 2;

export interface ScalingPoint {
  concurrency: number;
  perSecond: number;
}

export interface UslCoefficients {
  alpha: number;
  beta: number;
  gamma: number;
}

export interface UslFit extends UslCoefficients {
  standardErrors: UslCoefficients;
  residualError: number;
  /** null when β is 0: throughput then only levels off. */
  peak: (ScalingPoint & { extrapolated: boolean }) | null;
}

type Name = keyof UslCoefficients;

const NAMES: Name[] = ['alpha', 'beta', 'gamma'];
// A search that clips at a bound stalls there, so each coefficient is also tried held at 0.
const FREE_SETS: Name[][] = [NAMES, ['alpha', 'gamma'], ['beta', 'gamma'], ['gamma']];

export function uslThroughput({ alpha, beta, gamma }: UslCoefficients, n: number): number {
  return (gamma * n) / (1 + alpha * (n - 1) + beta * n * (n - 1));
}

function derivatives(law: UslCoefficients, n: number): UslCoefficients {
  const x = uslThroughput(law, n);
  const alpha = (-x * x * (n - 1)) / (law.gamma * n);
  return { alpha, beta: alpha * n, gamma: x / law.gamma };
}

/** N/X is linear in 1/γ, α/γ and β/γ. Weighted back to errors in X, that starts the search close to its end. */
function linearStart(points: ScalingPoint[], free: Name[]): UslCoefficients | undefined {
  const rows = points.map(({ concurrency: n, perSecond: x }) => {
    const terms = { alpha: n - 1, beta: n * (n - 1), gamma: 1 };
    return free.map((name) => (terms[name] * x * x) / n);
  });
  const fit = leastSquares(
    rows,
    points.map((point) => point.perSecond),
  );
  const term = (name: Name): number => fit?.[free.indexOf(name)]?.value ?? 0;
  const gamma = 1 / term('gamma');
  return fit && { alpha: term('alpha') * gamma, beta: term('beta') * gamma, gamma };
}

function fitWith(points: ScalingPoint[], free: Name[]): UslCoefficients | undefined {
  const start = linearStart(points, free);
  if (!start) return undefined;
  // The search runs on multiples of the start, so that one damping suits coefficients of any size.
  const lawAt = (multiples: number[]): UslCoefficients => {
    const at = (name: Name): number => start[name] * (multiples[free.indexOf(name)] ?? 0);
    return { alpha: at('alpha'), beta: at('beta'), gamma: at('gamma') };
  };
  const { parameterValues } = levenbergMarquardt(
    { x: points.map((point) => point.concurrency), y: points.map((point) => point.perSecond) },
    (multiples) => (n) => uslThroughput(lawAt(multiples), n),
    {
      initialValues: free.map(() => 1),
      jacobianFunction: (multiples) => (n) => free.map((name) => derivatives(lawAt(multiples), n)[name] * start[name]),
      errorTolerance: 0,
      maxIterations: 100,
    },
  );
  const law = lawAt(parameterValues);
  return law.alpha >= 0 && law.alpha <= 1 && law.beta >= 0 && law.gamma > 0 ? law : undefined;
}

/** Least squares on throughput, with 0 ≤ α ≤ 1 and β ≥ 0. Undefined with too few distinct points. */
export function fitUsl(all: ScalingPoint[]): UslFit | undefined {
  const points = all.filter(({ concurrency, perSecond }) => concurrency > 0 && perSecond > 0);
  const levels = [...new Set(points.map((point) => point.concurrency))];
  const widest = Math.max(...levels);
  if (levels.length < MIN_USL_POINTS || widest < MIN_SPREAD * Math.min(...levels)) return undefined;
  const squares = (law: UslCoefficients): number =>
    points.reduce((sum, point) => sum + (point.perSecond - uslThroughput(law, point.concurrency)) ** 2, 0);
  const [law] = FREE_SETS.flatMap((free) => fitWith(points, free) ?? []).sort((a, b) => squares(a) - squares(b));
  if (!law) return undefined;

  const residualError = Math.sqrt(squares(law) / (points.length - NAMES.length));
  const jacobian = points.map(({ concurrency }) => NAMES.map((name) => derivatives(law, concurrency)[name]));
  const [alpha = NaN, beta = NaN, gamma = NaN] = standardErrors(jacobian, residualError);
  const concurrency = Math.sqrt((1 - law.alpha) / law.beta);
  const extrapolated = concurrency > TRUSTED_RANGE * widest;
  const peak = law.beta > 0 ? { concurrency, perSecond: uslThroughput(law, concurrency), extrapolated } : null;
  return { ...law, standardErrors: { alpha, beta, gamma }, residualError, peak };
}
