import type { Breakpoint } from '../capacity/fit/breakpoint.ts';
import type { Slo } from '../core/config/slo.ts';
import { formatMs, formatNumber, formatShare } from '../core/format.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Chart, Color, Report, Table } from './document.ts';

const COLORS: [Verdict, Color][] = [
  ['pass', 'blue'],
  ['fail', 'red'],
  ['inconclusive', 'grey'],
];

function perSecond(rate: number | null): string {
  return rate === null ? 'none found' : `${formatNumber(rate)} users/s`;
}

function headlineOf({ verdict, passRate, failRate }: Breakpoint): string {
  if (verdict === 'pass') return `The SLO holds at ${perSecond(passRate)} and is missed at ${perSecond(failRate)}.`;
  if (verdict === 'fail') return passRate === null ? 'No rate meets the SLO.' : 'The search stopped on a failure.';
  return passRate === null
    ? 'No rate was shown to meet the SLO.'
    : `The SLO holds at ${perSecond(passRate)}, but the limit was not found.`;
}

function trialsTable({ trials }: Breakpoint): Table {
  return {
    type: 'table',
    columns: ['Trial', 'Users/s', 'For', 'Requests/s', 'Served', 'p99', 'Verdict'],
    rows: trials.map((trial, i) => [
      String(i + 1),
      formatNumber(trial.rate),
      `${formatNumber(trial.durationMs / 1000)} s`,
      formatNumber(trial.requestsPerSecond),
      formatShare(trial.servedShare),
      formatMs(trial.p99Ms),
      trial.verdict,
    ]),
  };
}

function latencyChart({ trials }: Breakpoint, { latencyMs }: Slo): Chart {
  const series = COLORS.map(([verdict, color]) => ({
    name: verdict,
    color,
    style: 'points' as const,
    points: trials
      .filter((trial) => trial.verdict === verdict)
      .map((trial): [number, number | null] => [trial.rate, trial.p99Ms]),
  }));
  return {
    type: 'chart',
    title: 'p99 at each rate',
    x: { label: 'new users per second' },
    yLabel: 'ms',
    yScale: 'log',
    series: series.filter(({ points }) => points.length > 0),
    ...(latencyMs.p99 !== undefined && { limit: { y: latencyMs.p99, label: 'SLO' } }),
  };
}

export function breakpointReport(breakpoint: Breakpoint, slo: Slo): Report {
  const { verdict, passRate, failRate, message } = breakpoint;
  return {
    title: 'Breakpoint',
    verdict,
    headline: headlineOf(breakpoint),
    answers: [
      { question: 'Highest rate that met the SLO', answer: perSecond(passRate) },
      { question: 'Lowest rate that missed it', answer: perSecond(failRate), detail: message },
    ],
    sections: [{ title: 'Trials', blocks: [latencyChart(breakpoint, slo), trialsTable(breakpoint)] }],
  };
}
