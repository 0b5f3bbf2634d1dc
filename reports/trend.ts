import { formatRatio } from '../analysis/regression/change.ts';
import { formatMetric } from '../analysis/regression/metrics.ts';
import type { MetricTrend, Trend } from '../analysis/regression/trend.ts';
import { plural } from '../core/format.ts';
import type { Chart, Mark, Report, Section } from './document.ts';

const MIN_POINTS_TO_FIND_A_CHANGE = 4;

function chartOf({ metric, values, shifts }: MetricTrend, { points, breaks }: Trend): Chart {
  const marks: Mark[] = [
    ...shifts.map(({ point, before, after, isWorse }): Mark => {
      return {
        timeMs: point,
        kind: isWorse ? 'alert' : 'note',
        label: `${formatRatio(after / before)} from ${points[point]?.label}`,
      };
    }),
    ...breaks.map((point): Mark => ({ timeMs: point, kind: 'switch', label: 'other scenario, driver or hardware' })),
  ];
  const everyRun = points.flatMap(({ runs }, point) =>
    runs.map((run): [number, number | null] => [point, metric.of(run)]),
  );
  return {
    type: 'chart',
    title: metric.name,
    x: { label: 'baseline', categories: points.map(({ label }) => label) },
    yLabel: metric.unit === 'ms' ? 'ms' : 'per second',
    series: [
      { name: 'each run', style: 'points', color: 'grey', points: everyRun },
      { name: 'mean', color: 'blue', points: values.map((value, point) => [point, value]) },
    ],
    marks,
    compact: shifts.length === 0,
  };
}

export function trendReport(trend: Trend): Report {
  const { points, metrics } = trend;
  const shifts = metrics
    .flatMap(({ metric, shifts }) =>
      shifts.map((shift) => ({ ...shift, metric, label: points[shift.point]?.label ?? '' })),
    )
    .sort((a, b) => a.point - b.point);
  const rows = shifts.map(({ label, metric, before, after, isWorse }) => [
    label,
    metric.name,
    ...[before, after].map((value) => formatMetric(value, metric.unit)),
    formatRatio(after / before),
    isWorse ? 'worse' : 'better',
  ]);
  const columns = ['Began at', 'Metric', 'Before', 'After', 'Change', 'Direction'];
  const changes: Section[] = rows.length > 0 ? [{ title: 'Changes', blocks: [{ type: 'table', columns, rows }] }] : [];
  const charts = metrics.toSorted((a, b) => b.shifts.length - a.shifts.length).map((each) => chartOf(each, trend));
  const latest = shifts.findLast(({ isWorse }) => isWorse) ?? shifts.at(-1);
  const withoutChange =
    points.length < MIN_POINTS_TO_FIND_A_CHANGE
      ? `It takes at least ${MIN_POINTS_TO_FIND_A_CHANGE} baselines to tell a change from noise.`
      : 'No lasting change stands out from the noise.';
  return {
    title: 'Trend',
    subtitle: `${plural(points.length, 'baseline')}, from ${points[0]?.label} to ${points.at(-1)?.label}`,
    headline: latest
      ? `The ${latest.metric.name} got ${latest.isWorse ? 'worse' : 'better'} (${formatRatio(latest.after / latest.before)}), beginning at ${latest.label}.`
      : withoutChange,
    answers: [],
    sections: [...changes, { title: 'History', detail: true, blocks: charts }],
  };
}
