import type { DryRun, ScenarioEntry } from '../analysis/preview.ts';
import { formatCount, formatMs, formatNumber, plural } from '../core/format.ts';
import { expectedUsers } from '../core/schedule.ts';
import type { Report, Table } from './document.ts';

function scheduleTable({ stages }: DryRun): Table {
  let startMs = 0;
  const rows = stages.map((stage) => {
    const { fromPerSecond: from, toPerSecond: to, durationMs } = stage;
    const rate = from === to ? formatNumber(from) : `${formatNumber(from)} to ${formatNumber(to)}`;
    const row = [`${formatNumber(startMs / 1000)} s`, `${formatNumber(durationMs / 1000)} s`, rate];
    startMs += durationMs;
    return [...row, formatCount(expectedUsers([stage]))];
  });
  return { type: 'table', columns: ['From', 'For', 'New users/s', 'Users'], rows };
}

export function dryRunReport(run: DryRun): Report {
  const needs = run.needs.map(({ name, needed, available, remedy }) => [
    name,
    formatCount(needed),
    formatCount(available),
    available !== null && needed > available ? remedy : '',
  ]);
  return {
    title: `Dry run of ${run.name}`,
    headline: `${plural(run.users, 'user')} would arrive in ${formatMs(run.durationMs)}. Nothing was sent.`,
    answers: [
      {
        question: 'How hard?',
        answer: `${formatCount(run.peakUsersPerSecond)} new users/s at the peak`,
        detail: `About ${formatCount(run.peakRequestsPerSecond)} requests/s, before retries and polls.`,
      },
      { question: 'Against what?', answer: run.targets.join(', ') || 'The reference service, started for the run' },
      { question: 'From what?', answer: `${plural(run.generators, 'process', 'processes')} of ${run.driver}` },
    ],
    sections: [
      { title: 'Schedule', blocks: [scheduleTable(run)] },
      {
        title: 'What it needs of this machine',
        blocks: [{ type: 'table', columns: ['Of', 'Needs', 'Has', 'Remedy'], rows: needs }],
      },
    ],
  };
}

export function catalogueReport(scenarios: ScenarioEntry[]): Report {
  const rows = scenarios.map(({ name, description, peakPerSecond, stock, durationMs }) => [
    name,
    formatCount(peakPerSecond),
    formatCount(stock),
    `${durationMs / 1000} s`,
    description,
  ]);
  return {
    title: 'Scenarios',
    headline: 'Play one with `stampede run NAME`, and size it with --peak, --stock and --duration.',
    answers: [],
    sections: [
      { title: 'Catalogue', blocks: [{ type: 'table', columns: ['Name', 'Peak', 'Stock', 'Length', 'Load'], rows }] },
    ],
  };
}
