// Under a plain `k6 run` nothing reads the samples, so the SLO becomes k6's own metrics and thresholds.
import { Counter, Rate, Trend } from 'k6/metrics';
import type { Slo } from '../../core/config/slo.ts';
import { Outcome, type Sink } from '../../core/sample.ts';
import { type Percentile, PERCENTILES } from '../../core/summary.ts';

/** k6 passes a latency or a rate with no samples, so a count stands beside them. */
export function thresholdsOf({ latencyMs, servedShare }: Slo, isSale: boolean): Record<string, string[]> {
  const limits = Object.entries(latencyMs).map(([name, ms]) => `p(${PERCENTILES[name as Percentile]})<=${ms}`);
  return {
    users: ['count>0'],
    users_served: [`rate>=${servedShare}`],
    step_latency: limits,
    ...(isSale && { wins: ['count>0'], [`step_latency{outcome:${Outcome.won}}`]: limits }),
  };
}

/** Call it while the script loads, which is when k6 lets metrics be declared. */
export function metricsSink(): Sink {
  const latency = new Trend('step_latency', true);
  const lateness = new Trend('generator_lateness', true);
  const served = new Rate('users_served');
  const users = new Counter('users');
  const wins = new Counter('wins');
  return {
    sample({ step, outcome, fate, endsStep, dueMs, endMs, lateMs }) {
      lateness.add(lateMs);
      if (endsStep && fate === 'served') latency.add(endMs - dueMs, { step, outcome });
      if (outcome === Outcome.won) wins.add(1);
    },
    userEnd({ fate }) {
      users.add(1);
      if (fate !== 'apart') served.add(fate === 'served');
    },
  };
}
