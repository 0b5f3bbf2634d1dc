import { type Change, formatRatio } from '../analysis/regression/change.ts';
import type { GateResult } from '../analysis/regression/gate.ts';
import { formatMetric } from '../analysis/regression/metrics.ts';
import { formatCount, formatShare, plural } from '../core/format.ts';
import type { Check } from '../core/verdict.ts';
import type { Block, Chart, Report, Section, Table } from './document.ts';
import { answersOf, headlineOf } from './gate-answers.ts';
import { VERDICT_SIGNS } from './text.ts';

const RESULTS: Record<Change['status'], string> = {
  regressed: 'regression',
  undecided: 'needs more runs',
  improved: 'improved',
  unchanged: 'no change shown',
};

function formatFigure(value: number | null | undefined, { unit = 'count' }: Check): string {
  if (value === null || value === undefined) return 'n/a';
  if (unit === 'share') return formatShare(value);
  return unit === 'count' ? formatCount(value) : formatMetric(value, unit);
}

function formatInterval(check: Check): string {
  return check.interval?.map((end) => formatFigure(end, check)).join(' to ') ?? 'n/a';
}

export function describeLimit(check: Check): string | undefined {
  if (check.limit === undefined) return undefined;
  return `Limit: ${formatFigure(check.limit, check)}. Value: ${formatFigure(check.value, check)}. Interval: ${formatInterval(check)}.`;
}

function limitsTable(checks: Check[]): Table {
  return {
    type: 'table',
    columns: ['Check', 'Limit', 'Value', 'Range of runs'],
    rows: checks.map((check) => [
      `${VERDICT_SIGNS[check.verdict]} ${check.name}`,
      formatFigure(check.limit, check),
      formatFigure(check.value, check),
      formatInterval(check),
    ]),
  };
}

function changesTable(changes: Change[], servers: Check | undefined): Table {
  const rows = changes.map(({ metric, baseline, ratio, status, check }) => [
    `${VERDICT_SIGNS[check.verdict]} ${metric.name}`,
    ...[baseline, check.limit, check.value].map((value) => formatFigure(value, check)),
    formatInterval(check),
    formatRatio(ratio),
    RESULTS[status],
  ]);
  if (servers) {
    const [limit, value] = [servers.limit, servers.value].map((count) => formatFigure(count, servers));
    rows.push([
      `${VERDICT_SIGNS[servers.verdict]} ${servers.name}`,
      '',
      limit!,
      value!,
      formatInterval(servers),
      '',
      '',
    ]);
  }
  return { type: 'table', columns: ['Metric', 'Baseline', 'Limit', 'Candidate', 'Interval', 'Change', 'Result'], rows };
}

function runsChart({ metric, check, status }: Change): Chart {
  const points = (values: (number | null)[] = []): [number, number | null][] =>
    values.map((value, run) => [run, value]);
  const runs = Math.max(check.runs?.baseline?.length ?? 0, check.runs?.candidate.length ?? 0);
  return {
    type: 'chart',
    title: metric.name,
    x: { label: 'run', categories: Array.from({ length: runs }, (_, run) => String(run + 1)) },
    yLabel: metric.unit === 'ms' ? 'ms' : 'per second',
    series: [
      { name: 'baseline', style: 'points', color: 'blue', points: points(check.runs?.baseline) },
      { name: 'candidate', style: 'points', color: 'orange', points: points(check.runs?.candidate) },
    ],
    limit: { y: check.limit ?? 0, label: 'limit' },
    compact: status !== 'regressed',
  };
}

export function gateReport(result: GateResult): Report {
  const { verdict, checks, findings, unchecked, changes, candidates, baselineRuns } = result;
  const servers = checks.find(({ kind, unit }) => kind === 'regression' && unit === 'count');
  const limits = checks.filter(({ kind, limit }) => kind === 'objective' && limit !== undefined);
  const moved = changes.filter(({ status }) => status === 'regressed' || status === 'improved');
  const passed = checks.filter((check) => check.verdict === 'pass');
  const ifAny = (items: unknown[], block: Block): Block[] => (items.length > 0 ? [block] : []);
  const sections: Section[] = [
    { title: 'Findings', blocks: ifAny(findings, { type: 'checks', checks: findings }) },
    { title: 'Fixed limits', blocks: ifAny(limits, limitsTable(limits)) },
    { title: 'Against the baseline', blocks: ifAny(changes, changesTable(changes, servers)) },
    {
      title: 'Every run',
      detail: true,
      blocks: [...moved, ...changes.filter((change) => !moved.includes(change))].map(runsChart),
    },
    { title: 'Not checked', blocks: ifAny(unchecked, { type: 'list', items: unchecked }) },
    { title: 'Checks passed', detail: true, folded: true, blocks: ifAny(passed, { type: 'checks', checks: passed }) },
  ];
  const against = baselineRuns > 0 ? ` against ${plural(baselineRuns, 'baseline run')}` : '';
  return {
    title: 'Performance gate',
    subtitle: `${plural(candidates.length, 'candidate run')}${against}`,
    verdict,
    headline: headlineOf(result, servers),
    answers: answersOf(result, servers),
    sections: sections.filter(({ blocks }) => blocks.length > 0),
  };
}
