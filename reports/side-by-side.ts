import type { Assessment } from '../core/evidence.ts';
import { plural } from '../core/format.ts';
import type { Timeline } from '../core/summary.ts';
import type { Chart, Report, Series } from './document.ts';
import { over, rateOver } from './run/charts.ts';
import { runsTable } from './run/tables.ts';

/** Several runs on one time axis. It judges nothing: that is the gate's job. */
export function sideBySideReport(runs: { name: string; assessment: Assessment }[]): Report {
  const chart = (title: string, yLabel: string, pointsOf: (timeline: Timeline) => Series['points']): Chart => {
    const series = runs.map(({ name, assessment }) => ({ name, points: pointsOf(assessment.timeline) }));
    return { type: 'chart', title, x: 'time', yLabel, series };
  };
  const passed = runs.filter(({ assessment }) => assessment.verdict === 'pass');
  const charts = [
    chart('Served load', 'steps/s', (timeline) => rateOver(timeline, ({ served }) => served)),
    chart('p99 of served steps', 'ms', (timeline) => over(timeline, ({ latencyMs }) => latencyMs.p99)),
  ];
  return {
    title: 'Runs side by side',
    headline: `${passed.length} of ${plural(runs.length, 'run')} passed.`,
    subtitle: 'To tell a real difference from noise, use `stampede gate`.',
    answers: [],
    sections: [
      { title: 'Runs', blocks: [runsTable(runs)] },
      { title: 'Over time', blocks: charts },
    ],
  };
}
