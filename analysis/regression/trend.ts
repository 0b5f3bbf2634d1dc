// Where in a history of baselines a metric changed, and stayed changed.
import { studentTail } from '../student.ts';
import { mean, sumOfSquares } from './difference.ts';
import { logScale, type Metric, metricsOf, type RunFigures } from './metrics.ts';
import { alphaOf, conditionsOf } from './regression.ts';

/** One odd point is an outlier. It takes two to make a level. */
const MIN_LEVEL_POINTS = 2;
const MAX_LEVELS = 12;

export interface TrendPoint {
  label: string;
  runs: RunFigures[];
}

export interface Shift {
  /** The first point of the new level. */
  point: number;
  before: number;
  after: number;
  isWorse: boolean;
}

export interface MetricTrend {
  metric: Metric;
  /** Each point's geometric mean. */
  values: (number | null)[];
  shifts: Shift[];
}

export interface Trend {
  points: TrendPoint[];
  /** Points at which the scenario, driver or hardware changed. Nothing is compared across one. */
  breaks: number[];
  metrics: MetricTrend[];
}

function levelsOf(values: number[], cuts: number[]): number[][] {
  return [0, ...cuts].map((start, level) => values.slice(start, cuts[level]));
}

const residualOf = (levels: number[][]): number => levels.reduce((sum, level) => sum + sumOfSquares(level), 0);

/** Cuts wherever it helps most, more often than can be right, since one change can hide behind another. */
function candidateCuts(values: number[]): number[] {
  let cuts: number[] = [];
  while (cuts.length + 1 < Math.min(MAX_LEVELS, Math.max(2, values.length / 3))) {
    let best: { cuts: number[]; residual: number } | undefined;
    for (let cut = 1; cut < values.length; cut++) {
      const tried = [...cuts, cut].sort((a, b) => a - b);
      const levels = levelsOf(values, tried);
      if (levels.some((level) => level.length < MIN_LEVEL_POINTS)) continue;
      const residual = residualOf(levels);
      if (!best || residual < best.residual) best = { cuts: tried, residual };
    }
    if (!best) break;
    cuts = best.cuts;
  }
  return cuts;
}

/** The first index of each new level. The weakest cut is undone until all are beyond chance and `matter`. */
export function findCuts(
  values: number[],
  alpha: number,
  matter: (before: number, after: number) => boolean,
): number[] {
  const cuts = candidateCuts(values);
  while (cuts.length > 0) {
    const levels = levelsOf(values, cuts);
    const degrees = values.length - levels.length;
    const variance = residualOf(levels) / degrees;
    const scores = cuts.map((_, at) => {
      const [before, after] = [levels[at]!, levels[at + 1]!];
      if (!matter(mean(before), mean(after))) return 0;
      return Math.abs(mean(after) - mean(before)) / Math.sqrt(variance * (1 / before.length + 1 / after.length));
    });
    const weakest = Math.min(...scores);
    // Either direction counts, and the cut was picked from every place there is.
    if (2 * studentTail(weakest, degrees) * values.length < alpha) break;
    cuts.splice(scores.indexOf(weakest), 1);
  }
  return cuts;
}

/** A point is one observation however many runs it has, since they share the day's machine. */
function trendOf(
  metric: Metric,
  points: TrendPoint[],
  breaks: number[],
  alpha: number,
  minEffect: number,
): MetricTrend {
  const measured = points.map(({ runs }) => runs.flatMap((run) => metric.of(run) ?? []));
  const { log, resolution } = logScale(metric, measured.flat());
  const logs = measured.map((values) => mean(values.map(log)));
  const matter = (before: number, after: number): boolean =>
    Math.abs(Math.exp(after) - Math.exp(before)) > Math.max(Math.exp(before) * minEffect, resolution * 1.001);

  const known = [...logs.keys()].filter((point) => !Number.isNaN(logs[point]));
  const shifts = [0, ...breaks].flatMap((start, stretch) => {
    const places = known.filter((point) => point >= start && point < (breaks[stretch] ?? Infinity));
    const values = places.map((point) => logs[point]!);
    const cuts = findCuts(values, alpha, matter);
    const levels = levelsOf(values, cuts).map((level) => Math.exp(mean(level)));
    return cuts.map((cut, at) => {
      const [before, after] = [levels[at]!, levels[at + 1]!];
      return { point: places[cut]!, before, after, isWorse: metric.worse * (after - before) > 0 };
    });
  });
  return { metric, values: logs.map((value) => (Number.isNaN(value) ? null : Math.exp(value))), shifts };
}

/** `points` are in order of time, and each has at least one run. */
export function findTrend(points: TrendPoint[], minEffect: number): Trend {
  const conditions = points.map(({ runs }) => conditionsOf(runs[0]!));
  const breaks = [...conditions.keys()].filter((point) => point > 0 && conditions[point] !== conditions[point - 1]);
  const metrics = metricsOf(points.flatMap(({ runs }) => runs));
  const trends = metrics.map((metric) => trendOf(metric, points, breaks, alphaOf(metric, metrics), minEffect));
  return { points, breaks, metrics: trends };
}
