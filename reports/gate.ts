import { type Change, formatRatio } from '../analysis/regression/change.ts';
import type { GateResult } from '../analysis/regression/gate.ts';
import { formatMetric } from '../analysis/regression/metrics.ts';
import { formatCount, formatShare, plural } from '../core/format.ts';
import type { Check } from '../core/verdict.ts';
import type { Answer, Block, Chart, Report, Section, Table } from './document.ts';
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

function runsChart({ metric, check }: Change): Chart {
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
    compact: true,
  };
}

function firstSentence(text: string): string {
  return /^.*?\.(?= [A-Z]|$)/s.exec(text)?.[0] ?? text;
}

function headlineOf({ verdict, findings, baselineRuns }: GateResult, servers: Check | undefined): string {
  if (verdict === 'pass')
    return baselineRuns > 0 ? 'The limits hold, and no regression was shown.' : 'The limits hold.';
  const deciding = findings.filter((check) => check.verdict === verdict);
  const first = deciding[0]?.kind === 'regression' && servers?.verdict === 'fail' ? servers : deciding[0];
  const more = findings.length > 1 ? ` See ${plural(findings.length - 1, 'more finding')} below.` : '';
  return firstSentence(first?.message ?? 'Nothing was checked.') + more;
}

function answersOf({ checks }: GateResult): Answer[] {
  const stages = [
    { kind: 'validity', question: 'Is the evidence valid?', words: { pass: 'Yes', fail: 'No', inconclusive: 'No' } },
    {
      kind: 'audit',
      question: 'Does the stock add up?',
      words: { pass: 'Yes', fail: 'No', inconclusive: 'Cannot tell' },
    },
    {
      kind: 'objective',
      question: 'Do the limits hold?',
      words: { pass: 'Yes', fail: 'No', inconclusive: 'Cannot tell' },
    },
    {
      kind: 'regression',
      question: 'Is there a regression?',
      words: { pass: 'None shown', fail: 'Yes', inconclusive: 'Cannot tell' },
    },
  ];
  return stages.map(({ kind, question, words }) => {
    const verdicts = checks.filter((check) => check.kind === kind).map(({ verdict }) => verdict);
    const worst = (['fail', 'inconclusive', 'pass'] as const).find((verdict) => verdicts.includes(verdict));
    return { question, answer: worst ? words[worst] : 'Not checked' };
  });
}

export function gateReport(result: GateResult): Report {
  const { verdict, checks, findings, unchecked, changes, candidates, baselineRuns } = result;
  const servers = checks.find(({ kind, unit }) => kind === 'regression' && unit === 'count');
  const limits = checks.filter(({ kind, limit }) => kind === 'objective' && limit !== undefined);
  const passed = checks.filter((check) => check.verdict === 'pass');
  const ifAny = (items: unknown[], block: Block): Block[] => (items.length > 0 ? [block] : []);
  const sections: Section[] = [
    { title: 'Findings', blocks: ifAny(findings, { type: 'checks', checks: findings }) },
    { title: 'Fixed limits', blocks: ifAny(limits, limitsTable(limits)) },
    { title: 'Against the baseline', blocks: ifAny(changes, changesTable(changes, servers)) },
    { title: 'Every run', detail: true, blocks: changes.map(runsChart) },
    { title: 'Not checked', blocks: ifAny(unchecked, { type: 'list', items: unchecked }) },
    { title: 'Checks passed', detail: true, blocks: ifAny(passed, { type: 'checks', checks: passed }) },
  ];
  const against = baselineRuns > 0 ? ` against ${plural(baselineRuns, 'baseline run')}` : '';
  return {
    title: 'Performance gate',
    subtitle: `${plural(candidates.length, 'candidate run')}${against}`,
    verdict,
    headline: headlineOf(result, servers),
    answers: answersOf(result),
    sections: sections.filter(({ blocks }) => blocks.length > 0),
  };
}
