// What a regression costs at launch. The runs give ratios rather than costs, since a CI runner is no production server.
import { plural } from '../../core/format.ts';
import type { Check } from '../../core/verdict.ts';
import { type Change, formatRatio } from './change.ts';
import { CPU } from './metrics.ts';

/** A figure of the baseline, and the candidate's as a multiple of it. */
export interface Measured {
  baselineMs: number;
  ratio: number;
}

/** The application servers that the plan needs, once its costs have moved as the runs' did. */
export type Sizer = (cpuPerRequest: Measured | undefined, medianLatency: Measured | undefined) => number;

/** Only changes that were shown count, so this adds no chance of a false alarm. */
export function checkServers(changes: Change[], size: Sizer, minEffect: number): Check {
  const cpu = changes.find(({ metric }) => metric === CPU);
  const latency = changes.find(({ metric }) => metric.name === 'p50');
  const shown = [cpu, latency].filter(
    (change): change is Change => change?.status === 'regressed' || change?.status === 'improved',
  );
  const serversAt = (ratioOf: (change: Change) => number): number => {
    const measured = (change: Change | undefined): Measured | undefined =>
      change && { baselineMs: change.baseline, ratio: shown.includes(change) ? ratioOf(change) : 1 };
    return size(measured(cpu), measured(latency));
  };
  const ofEachRun = (side: 'baseline' | 'candidate'): number[] =>
    ((cpu ?? latency)?.check.runs?.[side] ?? []).map((_, run) =>
      serversAt(({ check, baseline }) => (check.runs?.[side]?.[run] ?? baseline) / baseline),
    );

  const before = serversAt(() => 1);
  const after = serversAt(({ ratio }) => ratio);
  const limit = Math.floor(before * (1 + minEffect));
  const causes = shown.map(({ metric, ratio }) => `${metric.name} ${formatRatio(ratio)}`).join(' and ');
  const moved = plural(Math.abs(after - before), `${after > before ? 'more' : 'fewer'} server`);
  return {
    kind: 'regression',
    name: 'servers at launch',
    verdict: after > limit ? 'fail' : 'pass',
    message:
      after === before
        ? `The plan still needs ${plural(before, 'application server')}.`
        : `This needs ${moved} at launch: ${after} instead of ${before}, from ${causes}.`,
    unit: 'count',
    limit,
    value: after,
    interval: [serversAt(({ ratioInterval }) => ratioInterval[0]), serversAt(({ ratioInterval }) => ratioInterval[1])],
    runs: { candidate: ofEachRun('candidate'), baseline: ofEachRun('baseline') },
  };
}
