import type { Slo } from '../../core/config/slo.ts';
import type { AuditFigures } from '../../core/evidence.ts';
import { formatMs } from '../../core/format.ts';
import { Outcome } from '../../core/sample.ts';
import type { Summary, TimeBucket, Timeline } from '../../core/summary.ts';
import type { Chart, Color, Mark, Series } from '../document.ts';

const LOG_SCALE_FROM_RATIO = 30;
// Served outcomes are cool and the rest are warm, so trouble shows before the legend is read.
const SERVED_COLORS: Color[] = ['blue', 'sky', 'green'];
const UNSERVED_COLORS: Color[] = ['red', 'orange', 'purple', 'black'];

/** Each bucket's value stands at its middle. */
export function over({ buckets, bucketMs }: Timeline, value: (bucket: TimeBucket) => number | null): Series['points'] {
  return buckets.map((bucket) => [bucket.startMs + bucketMs / 2, value(bucket)]);
}

export function rateOver(timeline: Timeline, count: (bucket: TimeBucket) => number): Series['points'] {
  return over(timeline, (bucket) => (count(bucket) * 1000) / timeline.bucketMs);
}

/** `predicted` is laid over the measurement, dashed. */
export function loadChart(timeline: Timeline, marks: Mark[], predicted?: Timeline): Chart {
  const series: Series[] = [
    { name: 'offered', color: 'orange', style: 'area', points: rateOver(timeline, ({ offered }) => offered) },
    { name: 'served', color: 'blue', points: rateOver(timeline, ({ served }) => served) },
  ];
  if (predicted) {
    const points = rateOver(predicted, ({ served }) => served);
    series.push({ name: 'served, predicted', color: 'black', style: 'dashed', points });
  }
  const caption = 'Where the line falls below the shaded area, users waited or were not served.';
  return { type: 'chart', title: 'Offered and served load', x: 'time', yLabel: 'steps/s', series, marks, caption };
}

export function latencyChart(timeline: Timeline, marks: Mark[], slo?: Slo, predicted?: Timeline): Chart {
  const line = (name: string, from: Timeline, key: keyof TimeBucket['latencyMs'], color: Color): Series => ({
    name,
    color,
    style: from === timeline ? 'line' : 'dashed',
    points: over(from, ({ latencyMs }) => latencyMs[key]),
  });
  const series = [
    ...(predicted ? [] : [line('max', timeline, 'max', 'grey')]),
    line('p99', timeline, 'p99', 'red'),
    line('p50', timeline, 'p50', 'blue'),
    ...(predicted
      ? [line('p99, predicted', predicted, 'p99', 'red'), line('p50, predicted', predicted, 'p50', 'blue')]
      : []),
  ];
  const limited = (['p99', 'p999', 'p95', 'p90', 'p50', 'max'] as const).find((key) => slo?.latencyMs[key]);
  const limitMs = limited && slo?.latencyMs[limited];
  const values = [limitMs, ...series.flatMap(({ points }) => points.map(([, ms]) => ms))].flatMap((ms) => ms || []);
  return {
    type: 'chart',
    title: 'Latency of served steps',
    x: 'time',
    yLabel: 'ms',
    series,
    marks,
    ...(Math.max(...values) > Math.min(...values) * LOG_SCALE_FROM_RATIO && { yScale: 'log' }),
    ...(limitMs && { limit: { y: limitMs, label: `objective: ${limited} ≤ ${formatMs(limitMs)}` } }),
  };
}

export function outcomesChart(timeline: Timeline, summary: Summary, marks: Mark[]): Chart {
  const totals = new Map<string, number>();
  for (const { outcomes } of timeline.buckets)
    for (const [name, count] of Object.entries(outcomes)) totals.set(name, (totals.get(name) ?? 0) + count);
  // Wins are few, and are what the sale is for.
  const weight = (name: string): number => (name === Outcome.won ? Number.MAX_VALUE : (totals.get(name) ?? 0));
  const names = [...totals.keys()].sort((a, b) => weight(b) - weight(a));
  const isServed = (name: string): boolean => summary.outcomes[name]?.served === true;
  const servedColors = totals.has(Outcome.won) ? SERVED_COLORS.toReversed() : SERVED_COLORS;
  const layer = (name: string, color: Color, members: Set<string>): Series => ({
    name,
    color,
    style: 'stacked',
    points: rateOver(timeline, ({ outcomes }) =>
      Object.entries(outcomes).reduce((sum, [outcome, count]) => sum + (members.has(outcome) ? count : 0), 0),
    ),
  });
  // Served and unserved outcomes are folded apart, so that a small failure is never hidden among successes.
  const layers = (group: string[], colors: Color[], restName: string): Series[] =>
    colors.slice(0, group.length).map((color, index) => {
      const members = index === colors.length - 1 ? group.slice(index) : group.slice(index, index + 1);
      return layer(members.length > 1 ? `${members.length} ${restName}` : String(members[0]), color, new Set(members));
    });
  const unserved = names.filter((name) => !isServed(name));
  const series = [
    ...layers(names.filter(isServed), [...servedColors, 'grey'], 'others, served'),
    ...layers(unserved, UNSERVED_COLORS, 'others, not served'),
  ];
  return { type: 'chart', title: 'Outcomes', x: 'time', yLabel: 'requests/s', series, marks };
}

export function stockChart({ stockLeft }: AuditFigures, endMs: number, marks: Mark[]): Chart {
  const [first, last] = [stockLeft[0], stockLeft.at(-1)];
  const points: Series['points'] = [...stockLeft];
  if (first && first[0] > 0) points.unshift([0, first[1]]);
  if (last && last[0] < endMs) points.push([endMs, last[1]]);
  const series: Series[] = [{ name: 'units left', color: 'green', points }];
  return { type: 'chart', title: 'Stock left', x: 'time', yLabel: 'units', series, marks, compact: true };
}
