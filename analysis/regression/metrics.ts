// The few figures of a run that are compared with other runs. A baseline file holds nothing else.
import type { MetricFamily } from '../../core/config/gate.ts';
import type { Assessment, Machine } from '../../core/evidence.ts';
import { formatMs, formatNumber } from '../../core/format.ts';
import { Outcome } from '../../core/sample.ts';
import type { Figures } from '../../core/summary.ts';

const HEADLINE_PERCENTILES = ['p50', 'p95', 'p99'] as const;
const MAX_STEPS_COMPARED = 20;
/** With fewer samples a p95 is just the maximum. */
const MIN_SAMPLES = 20;

export interface RunFigures {
  startedAt: string | null;
  scenario: { name: string; fingerprint: string };
  driver: string;
  machine: Machine | null;
  /** By name: `p50`, `p95 of winners`. What the run lacks is left out. */
  latencyMs: Record<string, number>;
  servedPerSecond: number | null;
  cpuPerRequestMs: number | null;
}

export interface Metric {
  name: string;
  family: MetricFamily;
  unit: 'ms' | 'perSecond';
  /** 1 where more is worse, and -1 where less is. */
  worse: 1 | -1;
  of(run: RunFigures): number | null;
}

export const THROUGHPUT: Metric = {
  name: 'throughput',
  family: 'throughput',
  unit: 'perSecond',
  worse: -1,
  of: (run) => run.servedPerSecond,
};

export const CPU: Metric = {
  name: 'CPU per request',
  family: 'cpu',
  unit: 'ms',
  worse: 1,
  of: (run) => run.cpuPerRequestMs,
};

export function formatMetric(value: number, unit: Metric['unit']): string {
  return unit === 'ms' ? formatMs(value) : `${formatNumber(value)}/s`;
}

/** Failing fast is no throughput, so only served requests count. */
export function servedPerSecond({ requests, errors, requestsPerSecond }: Figures): number | null {
  return requestsPerSecond === null || requests === 0 ? null : requestsPerSecond * (1 - (errors ?? 0) / requests);
}

export function runFigures({ manifest, summary, cpuPerRequestMs }: Assessment): RunFigures {
  const latencies: [string, number | null][] = HEADLINE_PERCENTILES.map((name) => [name, summary.latencyMs[name]]);
  // A slow step, or a slow purchase, can hide behind many fast answers.
  const winners = summary.outcomes[Outcome.won];
  if (winners && winners.count >= MIN_SAMPLES && winners.count < summary.requests)
    latencies.push(['p95 of winners', winners.latencyMs.p95]);
  const steps = Object.entries(summary.steps)
    .filter(([, { requests }]) => requests >= MIN_SAMPLES && requests < summary.requests)
    .sort(([, a], [, b]) => b.requests - a.requests)
    .slice(0, MAX_STEPS_COMPARED);
  for (const [name, { latencyMs }] of steps) latencies.push([`p95 of step ${name}`, latencyMs.p95]);

  const { startedAt, scenario, driver, machine } = manifest;
  return {
    startedAt,
    scenario: { name: scenario.name, fingerprint: scenario.fingerprint },
    driver,
    machine,
    latencyMs: Object.fromEntries(latencies.filter((entry): entry is [string, number] => entry[1] !== null)),
    servedPerSecond: servedPerSecond(summary),
    cpuPerRequestMs,
  };
}

/** The metrics that any of the runs has. A step's latency is one only if every run has it. */
export function metricsOf(runs: RunFigures[]): Metric[] {
  const names = new Set([...HEADLINE_PERCENTILES, ...Object.keys(runs[0]?.latencyMs ?? {})]);
  const latencies = [...names]
    .filter((name) => !name.includes(' of ') || runs.every((run) => name in run.latencyMs))
    .map((name): Metric => ({
      name,
      family: 'latency',
      unit: 'ms',
      worse: 1,
      of: (run) => run.latencyMs[name] ?? null,
    }));
  return [...latencies, THROUGHPUT, CPU].filter((metric) => runs.some((run) => metric.of(run) !== null));
}

/** Changes are ratios, so runs are compared by their logarithms. `resolution` is the step that the values come in. */
export function logScale(metric: Metric, values: number[]): { log: (value: number) => number; resolution: number } {
  // JMeter and Locust count whole milliseconds, where 1 and 2 may be 1.99 and 2.00.
  const resolution = metric.family === 'latency' && values.every(Number.isInteger) ? 1 : 0;
  return { log: (value) => Math.log(Math.max(value, resolution / 2, 1e-6)), resolution };
}
