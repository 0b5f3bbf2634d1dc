import { type Assessment, describeMachine, type RunEvent } from '../../core/evidence.ts';
import { formatCount, formatMs, formatShare } from '../../core/format.ts';
import { type Figures, type Latency, type Percentile, PERCENTILES, type Summary } from '../../core/summary.ts';
import type { CsvCell } from '../csv.ts';
import type { Table } from '../document.ts';

const SHOWN_PERCENTILES = ['p50', 'p95', 'p99', 'max'] as const;

function latencyCells(latencyMs: Latency): string[] {
  return SHOWN_PERCENTILES.map((key) => formatMs(latencyMs[key]));
}

function figuresRow(name: string, { requests, errors, servedShare, latencyMs }: Figures): string[] {
  return [name, formatCount(requests), formatCount(errors), formatShare(servedShare), ...latencyCells(latencyMs)];
}

const FIGURES_COLUMNS = ['Requests', 'Errors', 'Served', ...SHOWN_PERCENTILES];
const JOURNEY_ORDER_UP_TO = 20;

export function stepsTable(summary: Summary): Table {
  const steps = Object.entries(summary.steps);
  // A long table is cut short, so its worst steps must come first.
  if (steps.length > JOURNEY_ORDER_UP_TO)
    steps.sort(([, a], [, b]) => (b.errors ?? 0) - (a.errors ?? 0) || (b.latencyMs.p99 ?? 0) - (a.latencyMs.p99 ?? 0));
  const rows = steps.map(([name, figures]) => figuresRow(name, figures));
  if (rows.length !== 1) rows.unshift(figuresRow('All steps', summary));
  return { type: 'table', columns: ['Step', ...FIGURES_COLUMNS], rows };
}

/** The steps of several runs as plain numbers, for a spreadsheet. The row with no step is the whole run. */
export function stepsCsvRows(runs: { name: string; summary: Summary }[]): CsvCell[][] {
  const keys = Object.keys(PERCENTILES) as Percentile[];
  const header = ['run', 'step', 'users', 'requests', 'errors', 'servedShare', 'requestsPerSecond'];
  const rows = runs.flatMap(({ name, summary }) =>
    [['', summary] as const, ...Object.entries(summary.steps)].map(([step, figures]) => {
      const { users, requests, errors, servedShare, requestsPerSecond, latencyMs } = figures;
      return [
        name,
        step,
        users,
        requests,
        errors,
        servedShare,
        requestsPerSecond,
        ...keys.map((key) => latencyMs[key]),
      ];
    }),
  );
  return [[...header, ...keys.map((key) => `${key}Ms`)], ...rows];
}

export function runsTable(runs: { name: string; assessment: Assessment }[]): Table {
  const rows = runs.map(({ name, assessment }) =>
    figuresRow(name, assessment.summary).toSpliced(1, 0, assessment.verdict),
  );
  return { type: 'table', columns: ['Run', 'Verdict', ...FIGURES_COLUMNS], rows };
}

export function outcomesTable(summary: Summary): Table {
  const rows = Object.entries(summary.steps).flatMap(([step, { outcomes }]) =>
    Object.entries(outcomes)
      .sort(([, a], [, b]) => b.count - a.count)
      .map(([outcome, { count, served, latencyMs }]) => [
        step,
        outcome,
        served ? 'yes' : 'no',
        formatCount(count),
        ...latencyCells(latencyMs),
      ]),
  );
  return { type: 'table', columns: ['Step', 'Outcome', 'Served', 'Count', ...SHOWN_PERCENTILES], rows };
}

export function predictionTable(measured: Summary, predicted: Summary): Table {
  const rows = [figuresRow('Predicted', predicted), figuresRow('Measured', measured)];
  return { type: 'table', columns: ['', ...FIGURES_COLUMNS], rows };
}

export function eventsTable(events: RunEvent[]): Table {
  const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
  const rows = events
    .toSorted((a, b) => a.timeMs - b.timeMs)
    .map(({ timeMs, untilMs, kind, label }) => [
      label,
      kind,
      seconds(timeMs),
      untilMs === undefined ? '' : formatMs(untilMs - timeMs),
    ]);
  return { type: 'table', columns: ['Event', 'Kind', 'At', 'Lasted'], rows };
}

export function aboutTable({ manifest, summary, latenessMs, cpuPerRequestMs }: Assessment): Table {
  const { scenario, machine } = manifest;
  const facts = {
    System: manifest.system,
    Machine: machine && describeMachine(machine),
    Scenario: scenario.seed === undefined ? scenario.name : `${scenario.name}, seed ${scenario.seed}`,
    Source: manifest.driver,
    Started: manifest.startedAt,
    Lasted: summary.spanMs === null ? null : formatMs(summary.spanMs),
    'Generator lateness': latenessMs && `p99 ${formatMs(latenessMs.p99)}, max ${formatMs(latenessMs.max)}`,
    'CPU per request': cpuPerRequestMs === null ? null : formatMs(cpuPerRequestMs),
    Run: `${manifest.id} (${manifest.state})`,
  };
  const rows = Object.entries(facts).map(([name, value]) => [name, value ?? 'unavailable']);
  return { type: 'table', columns: ['Fact', 'Value'], rows };
}
