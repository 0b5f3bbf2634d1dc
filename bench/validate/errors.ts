// Predictions against the median of the measured runs.
import { modelOf } from '../../capacity/model.ts';
import { simulate } from '../../capacity/simulate.ts';
import { expectedUsers, peakPerSecond, scheduleDurationMs } from '../../core/schedule.ts';
import { configFrom } from '../../workflows/config.ts';
import type { Burst, Result } from './measurements.ts';
import { byRuleOfThumb, bySteadyState } from './rivals.ts';

export const TOLERANCE = { servedShare: 0.03, latency: 0.2, latencyMs: 10, meanP99: 0.05, rate: 0.1 };

export type Predictor = 'simulator' | 'rule' | 'formulaAtPeak' | 'formulaAtMean';

export interface Comparison {
  name: string;
  timeoutMs: number;
  measured: Result;
  predicted: Record<Predictor, Result>;
}

function medianOf(runs: Result[]): Result {
  const median = (key: keyof Result): number => runs.map((run) => run[key]).sort((a, b) => a - b)[runs.length >> 1]!;
  return { servedShare: median('servedShare'), p50Ms: median('p50Ms'), p99Ms: median('p99Ms') };
}

export function compare({ name, config: input, runs }: Burst): Comparison {
  const config = configFrom(input);
  const model = modelOf(config);
  const { stages } = model.traffic;
  const { summary, fleet } = simulate(config);
  const { p50, p99 } = summary.latencyMs;
  const meanRate = (expectedUsers(stages) * 1000) / scheduleDurationMs(stages);
  return {
    name,
    timeoutMs: config.client.timeoutMs,
    measured: medianOf(runs),
    predicted: {
      simulator: { servedShare: summary.servedShare ?? NaN, p50Ms: p50 ?? NaN, p99Ms: p99 ?? NaN },
      rule: byRuleOfThumb(model, fleet.appServers),
      formulaAtPeak: bySteadyState(model, fleet.appServers, peakPerSecond(stages)),
      formulaAtMean: bySteadyState(model, fleet.appServers, meanRate),
    },
  };
}

/** The served share's error is a difference, and a latency's is relative. */
export function errorOf({ measured, predicted }: Comparison, predictor: Predictor, key: keyof Result): number {
  const difference = predicted[predictor][key] - measured[key];
  return key === 'servedShare' ? difference : difference / measured[key];
}

export function isWithinTolerance(comparison: Comparison, predictor: Predictor): boolean {
  const size = (key: keyof Result): number => Math.abs(errorOf(comparison, predictor, key));
  const isClose = (key: 'p50Ms' | 'p99Ms'): boolean =>
    size(key) <= Math.max(TOLERANCE.latency, TOLERANCE.latencyMs / comparison.measured[key]);
  return size('servedShare') <= TOLERANCE.servedShare && isClose('p50Ms') && isClose('p99Ms');
}

export function meanAbsoluteError(comparisons: Comparison[], predictor: Predictor, key: keyof Result): number {
  return comparisons.reduce((sum, each) => sum + Math.abs(errorOf(each, predictor, key)), 0) / comparisons.length;
}
