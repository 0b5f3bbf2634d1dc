// The gate's error rates, from consecutive windows of a series. Shuffling the runs would hide drift.
import { mean, sumOfSquares } from '../../analysis/regression/difference.ts';
import { CPU, type Metric, metricsOf, type RunFigures } from '../../analysis/regression/metrics.ts';
import { checkRegression } from '../../analysis/regression/regression.ts';
import { ENOUGH_RUNS, gateSchema } from '../../core/config/gate.ts';
import { formatShare } from '../../core/format.ts';
import type { Arm, Entry } from './series.ts';

const QUIET_NOISE = 0.04;
const FIXED_THRESHOLD = 0.1;
const Z_95 = 1.96;

interface Window {
  before: RunFigures[];
  after: RunFigures[];
  /** Shares no run with any other window that has this set. */
  isDisjoint: boolean;
}

/** A window never spans two segments, since their servers are other processes. */
function windowsOf(series: Entry[], from: Arm, to: Arm, runs: number): Window[] {
  return [...new Set(series.map(({ segment }) => segment))].flatMap((segment) => {
    const [before = [], after = []] = [from, to].map((arm) =>
      series.filter((entry) => entry.segment === segment && entry.arm === arm).map(({ run }) => run),
    );
    return Array.from({ length: Math.max(0, Math.min(before.length, after.length) - runs + 1) }, (_, start) => ({
      before: before.slice(start, start + runs),
      after: after.slice(start, start + runs),
      isDisjoint: start % runs === 0,
    }));
  });
}

const logsOf = (metric: Metric, runs: RunFigures[]): number[] => runs.map((run) => Math.log(metric.of(run)!));

/** The standard deviation of one run about its side's mean, as a share. */
function noiseOf(metric: Metric, { before, after }: Window): number {
  const squares = sumOfSquares(logsOf(metric, before)) + sumOfSquares(logsOf(metric, after));
  return Math.sqrt(squares / (before.length + after.length - 2));
}

function riseOf({ before, after }: Window): number {
  return Math.exp(mean(logsOf(CPU, after)) - mean(logsOf(CPU, before))) - 1;
}

function spread(values: number[]): string {
  const sorted = values.toSorted((a, b) => a - b).map((value) => `${(value * 100).toFixed(1)}%`);
  return `${sorted[Math.floor(sorted.length / 2)]} (${sorted[0]} to ${sorted.at(-1)})`;
}

/** The rate over all windows. They overlap, so Wilson's 95% interval counts only the disjoint ones as trials. */
function rateOf(windows: Window[], happened: (window: Window) => boolean): string {
  const trials = windows.filter(({ isDisjoint }) => isDisjoint).length;
  if (trials === 0) return 'too few windows';
  const count = windows.filter(happened).length;
  const rate = count / windows.length;
  const pull = Z_95 ** 2 / trials;
  const margin = Z_95 * Math.sqrt((rate * (1 - rate) + pull / 4) / trials);
  const [low, high] = [-margin, margin].map((side) =>
    (Math.abs((rate + pull / 2 + side) / (1 + pull)) * 100).toFixed(1),
  );
  return `${formatShare(rate)} (${count} of ${windows.length}); 95% interval ${low}% to ${high}%, from ${trials} disjoint`;
}

const RULES = gateSchema.parse({});

function gateFails({ before, after }: Window, only?: Metric): boolean {
  const { changes } = checkRegression(before, after, RULES);
  return changes.some(({ metric, status }) => status === 'regressed' && (only ?? metric) === metric);
}

function thresholdFails({ before: [before], after: [after] }: Window, metrics: Metric[]): boolean {
  return metrics.some((metric) => metric.worse * (metric.of(after!)! / metric.of(before!)! - 1) > FIXED_THRESHOLD);
}

export function describeRates(series: Entry[]): string[][] {
  const metrics = metricsOf(series.map(({ run }) => run));
  const [unchanged, planted] = [
    windowsOf(series, 'base', 'same', ENOUGH_RUNS),
    windowsOf(series, 'base', 'slower', ENOUGH_RUNS),
  ];
  const [singleUnchanged, singlePlanted] = [
    windowsOf(series, 'base', 'same', 1),
    windowsOf(series, 'base', 'slower', 1),
  ];
  const quiet = planted.filter((window) => noiseOf(CPU, window) <= QUIET_NOISE);
  return [
    ['Runs', String(series.length)],
    ...metrics.map((metric) => [`Noise of ${metric.name}`, spread(unchanged.map((window) => noiseOf(metric, window)))]),
    ['CPU rise planted, as measured', spread(planted.map(riseOf))],
    ['CPU difference of unchanged code', spread(unchanged.map(riseOf))],
    ['Gate: false alarms', rateOf(unchanged, (window) => gateFails(window))],
    [
      'Gate: false alarms, with sides swapped',
      rateOf(windowsOf(series, 'same', 'base', ENOUGH_RUNS), (window) => gateFails(window)),
    ],
    ['Gate: CPU rise caught', rateOf(planted, (window) => gateFails(window, CPU))],
    ['Gate: caught, noise of 4% or less', rateOf(quiet, (window) => gateFails(window, CPU))],
    ['10% on single runs: false alarms', rateOf(singleUnchanged, (window) => thresholdFails(window, metrics))],
    ['10% on single runs, CPU only: false alarms', rateOf(singleUnchanged, (window) => thresholdFails(window, [CPU]))],
    ['10% on single runs, CPU only: rise caught', rateOf(singlePlanted, (window) => thresholdFails(window, [CPU]))],
  ];
}
