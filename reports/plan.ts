import { describeCounts } from '../capacity/bounds.ts';
import type { Verification } from '../capacity/fit/verification.ts';
import type { Plan } from '../capacity/plan.ts';
import { RESOURCES } from '../capacity/resources.ts';
import type { Trial } from '../capacity/trial.ts';
import { formatCount, formatMs, formatNumber, formatShare, plural } from '../core/format.ts';
import type { Answer, Block, Chart, Report, Section, Table } from './document.ts';
import { describeOption, formatMoney, planAnswers, planHeadline } from './plan/answers.ts';
import { inputsSection, useBars } from './plan/evidence.ts';
import { ruleSection } from './plan/rule.ts';
import { latencyChart, loadChart } from './run/charts.ts';
import { verifySection } from './verify.ts';

const list = (items: string[]): Block[] => (items.length > 0 ? [{ type: 'list', items }] : []);
const table = (columns: string[], rows: string[][]): Table[] =>
  rows.length > 0 ? [{ type: 'table', columns, rows }] : [];

function needsBlocks({ recommended, redis, database, cost, model }: Plan): Block[] {
  if (!recommended) return [];
  const rows: string[][] = [];
  if (model.app)
    rows.push([
      'Application servers',
      formatCount(recommended.appServers),
      `${formatCount(model.app.maxThreads)} threads each`,
    ]);
  if (redis) {
    const load = `${formatNumber(redis.opsPerSecond)} operations/s and about ${formatNumber(redis.memoryMiB)} MiB in all`;
    rows.push(['Redis masters', formatCount(redis.masters), load]);
    rows.push(['Redis replicas', formatCount(redis.replicas), 'for failover: they add no writes']);
  }
  if (database?.poolSize) {
    rows.push([
      'Database pool',
      formatCount(database.poolSize),
      `on each server; the sale alone needs ${formatCount(database.smallestPoolSize)}`,
    ]);
    rows.push(['Database connections', formatCount(database.connections), 'max_connections must be above this']);
  }
  if (database) {
    const commits =
      database.batchSize > 1 ? `in batches of up to ${formatCount(database.batchSize)}` : 'one in each commit';
    rows.push(['Orders a second', formatNumber(database.writesPerSecond), commits]);
  }
  const money = (amount: number): string => formatMoney(amount, cost?.currency ?? '');
  const bill = (cost?.lines ?? []).map(({ item, count, price }) => [
    item,
    formatCount(count),
    money(price),
    money(count * price),
  ]);
  const total = cost && bill.length > 0 ? [['Total', '', '', money(cost.total)]] : [];
  return [
    ...table(['What', 'Count', 'Note'], rows),
    ...table(['Item', 'Count', 'Each', `Per ${cost?.per}`], [...bill, ...total]),
  ];
}

function questionBlocks({ uncertainty, recommended, planning }: Plan): Block[] {
  if (!uncertainty) return [];
  const rows = uncertainty.questions.map(({ question, key, appServers: [kind, harsh] }) => [
    question,
    key,
    kind === harsh ? 'the stores only' : `${formatCount(kind)} to ${formatCount(harsh)}`,
  ]);
  const { low, likely, high } = uncertainty.appServers;
  const text =
    `With every range at its likely value the count is ${formatCount(likely)}. ` +
    `With all at their kindest it is ${formatCount(low)}, and with all at their harshest ${formatCount(high)}.`;
  const chart: Chart = {
    type: 'chart',
    title: 'Odds that a count is enough',
    x: { label: 'application servers' },
    yLabel: '%',
    series: [{ name: 'odds', points: uncertainty.curve.map(([servers, odds]) => [servers, odds * 100]) }],
    marks: [{ timeMs: recommended?.appServers ?? 0, kind: 'note', label: 'recommended' }],
    limit: { y: planning.confidence * 100, label: 'planning.confidence' },
  };
  const spread: Block[] = low < high ? [{ type: 'text', text }, ...(uncertainty.curve.length > 1 ? [chart] : [])] : [];
  return [...table(['Question', 'Answer it in', 'Servers'], rows), ...spread];
}

function optionBlocks({ options, recommended }: Plan): Block[] {
  if (options.length === 0)
    return recommended ? [{ type: 'text', text: 'None of the changes that were tried would.' }] : [];
  const rows = options.map((option) => [
    [`${describeOption(option)}.`, ...option.changes.flatMap(({ caveat }) => caveat ?? [])].join(' '),
    [...new Set(option.changes.map(({ effort }) => effort))].join(', '),
    describeCounts(option.recommended).replace('application ', ''),
  ]);
  return table(['Change, tried in the simulator', 'Kind', 'Then needs'], rows);
}

function stressBlocks({ recommended, prediction, serverLost, twiceTheTraffic: twice, model }: Plan): Block[] {
  if (!recommended || !twice) return [];
  const row = (name: string, { fleet, verdict, summary }: Trial): string[] => [
    name,
    model.app ? formatCount(fleet.appServers) : 'not sized',
    formatShare(summary.servedShare),
    formatMs(summary.latencyMs.p99),
    verdict === 'pass' ? 'met' : 'missed',
  ];
  const lost = serverLost
    ? [row('A server lost', serverLost)]
    : model.app
      ? [['A server lost', '0', '0%', 'n/a', 'missed']]
      : [];
  const rows = [row('As planned', prediction), ...lost, row('Twice the traffic', twice.onThisFleet)];
  const text = twice.recommended
    ? `Twice the traffic would need ${describeCounts(twice.recommended) || 'no change'}.`
    : `At twice the traffic no count works, because of ${RESOURCES[twice.obstacle!.resource].words}. ${twice.obstacle?.reason}`;
  return [...table(['Case', 'Servers', 'Served', 'p99', 'SLO'], rows), { type: 'text', text }];
}

function predictionBlocks({ prediction: { timeline, playedShare, fleet }, model }: Plan): Block[] {
  if (timeline.buckets.length === 0) return [];
  const buckets = timeline.buckets.map((bucket) => ({
    ...bucket,
    offered: bucket.offered / playedShare,
    served: bucket.served / playedShare,
  }));
  const played = `${formatCount(fleet.appServers * playedShare)} of them were played with their share of the users, and scaled up`;
  const text =
    `The simulated sale on ${plural(fleet.appServers, 'server')}. ${playedShare < 1 ? `${played}.` : ''}`.trim();
  return [{ type: 'text', text }, loadChart({ ...timeline, buckets }, []), latencyChart(timeline, [], model.slo)];
}

/** For jobs that show a plan inside a report of their own. */
export function planSections(plan: Plan): Section[] {
  const { recommended, conditions, warnings, uses, planning, inputs } = plan;
  const sections: Section[] = [
    { title: 'What to provide', blocks: needsBlocks(plan) },
    { title: 'The count holds only with these', blocks: list(conditions.map(({ text }) => text)) },
    { title: 'What would narrow it', blocks: questionBlocks(plan) },
    {
      title: 'Headroom',
      blocks:
        uses.length > 0
          ? [useBars(uses, planning.maxUtilization, conditions.length > 0 ? 'those changes made' : 'every server up')]
          : [],
    },
    { title: recommended ? 'What would save servers' : 'What would work', blocks: optionBlocks(plan) },
    { title: 'If things go worse', blocks: stressBlocks(plan) },
    { title: 'Over time', detail: true, blocks: predictionBlocks(plan) },
    ruleSection(plan),
    { title: 'Take note', blocks: list(warnings) },
    inputsSection(inputs),
  ];
  return sections.filter(({ blocks }) => blocks.length > 0);
}

function verifiedAnswer({ verdict, findings, realMinimum }: Verification): Answer {
  const answer = { pass: 'It held', fail: 'It did not hold', inconclusive: 'Inconclusive' }[verdict];
  const agreed = `The real minimum was ${formatCount(realMinimum)}. That checks the model, and does not measure your system.`;
  return { question: 'And on running servers?', answer, detail: findings[0]?.message ?? agreed };
}

export function planReport(plan: Plan, verification?: Verification): Report {
  const verdict = plan.recommended ? verification?.verdict : 'fail';
  const answers = planAnswers(plan);
  return {
    title: 'Capacity plan',
    subtitle: `Going by ${plan.system}`,
    ...(verdict && { verdict }),
    headline: planHeadline(plan),
    answers: verification ? answers.toSpliced(2, 0, verifiedAnswer(verification)) : answers,
    sections: [...(verification ? [verifySection(verification)] : []), ...planSections(plan)],
  };
}
