import { type Figures, type Latency, PERCENTILES, type Percentile } from '../core/summary.ts';

/** A summary's latencies. Some tools round percentiles, and none can exceed the maximum. */
export function latencyOf(figure: (name: Percentile | 'mean') => number | null): Latency {
  const max = figure('max') ?? Infinity;
  const names = [...(Object.keys(PERCENTILES) as Percentile[]), 'mean' as const];
  const capped = (value: number | null): number | null => (value === null ? null : Math.min(value, max));
  return Object.fromEntries(names.map((name) => [name, capped(figure(name))])) as Latency;
}

export const UNKNOWN_LATENCY = latencyOf(() => null);

export const LATENCY_INCLUDES_FAILURES =
  "Latency of served requests alone: the file's percentiles include failed ones.";

/** The figures of a summary, which knows no users. With nothing served there is no latency, whatever the file says. */
export function figuresOf(
  requests: number,
  errors: number | null,
  requestsPerSecond: number | null,
  latencyMs: Latency,
): Figures {
  return {
    users: null,
    requests,
    errors,
    servedShare: errors === null || requests === 0 ? null : (requests - errors) / requests,
    requestsPerSecond: requests === 0 ? null : requestsPerSecond,
    latencyMs: requests === 0 || errors === requests ? UNKNOWN_LATENCY : latencyMs,
    outcomes: {},
  };
}
