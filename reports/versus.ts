import { describeCounts } from '../capacity/bounds.ts';
import { RESOURCES } from '../capacity/resources.ts';
import { type Assessment, describeMachine } from '../core/evidence.ts';
import { formatCount, formatMs, formatNumber, formatShare } from '../core/format.ts';
import type { Check, Verdict } from '../core/verdict.ts';
import type { Answer, Bars, Chart, Report, Section } from './document.ts';
import { doubtOfCount, type Rehearsal } from './rehearsal.ts';

/** Rates closer than this are not told apart by one run of each. */
const TIE_SHARE = 0.05;

export interface Contender extends Rehearsal {
  name: string;
}

/** From the database's rows, between the first commit and the last. Fast refusals cannot raise it. */
function ordersPerSecond({ audit }: Assessment): number | null {
  if (!audit) return null;
  const selling = audit.stockLeft.filter(([, left]) => left < audit.stock);
  const [firstMs, firstLeft] = selling[0] ?? [0, 0];
  const [lastMs, lastLeft] = selling.at(-1) ?? [0, 0];
  return lastMs > firstMs ? (1000 * (firstLeft - lastLeft)) / (lastMs - firstMs) : null;
}

export interface VersusFigures {
  name: string;
  verdict: Verdict;
  audit: 'clean' | 'broken' | 'none';
  orders: number | null;
  ordersPerSecond: number | null;
  requestsPerSecond: number | null;
  servedShare: number | null;
  p99Ms: number | null;
  cpuPerRequestMs: number | null;
  recommended: Rehearsal['plan']['recommended'];
  bottleneck: Rehearsal['plan']['bottleneck'];
  findings: Check[];
}

export function versusData({ name, run, plan }: Contender): VersusFigures {
  const { summary, findings } = run;
  const isBroken = findings.some(({ kind, verdict }) => kind === 'audit' && verdict === 'fail');
  return {
    name,
    verdict: run.verdict,
    audit: isBroken ? 'broken' : run.audit ? 'clean' : 'none',
    orders: run.audit?.orders ?? null,
    ordersPerSecond: ordersPerSecond(run),
    requestsPerSecond: summary.requestsPerSecond,
    servedShare: summary.servedShare,
    p99Ms: summary.latencyMs.p99,
    cpuPerRequestMs: run.cpuPerRequestMs,
    recommended: plan.recommended,
    bottleneck: plan.bottleneck,
    findings,
  };
}

function listed(all: VersusFigures[], isListed: (figures: VersusFigures) => boolean): string {
  const names = all.filter(isListed).map(({ name }) => name);
  if (names.length === 0) return 'None';
  return names.length === all.length ? `All ${all.length}` : names.join(', ');
}

function answersOf(all: VersusFigures[], peak: string): Answer[] {
  const topRate = Math.max(...all.map((figures) => figures.ordersPerSecond ?? 0));
  const fewest = Math.min(...all.map((figures) => figures.recommended?.appServers ?? Infinity));
  const mostOrders = {
    question: 'Which commits the most orders?',
    answer: listed(all, (figures) => (figures.ordersPerSecond ?? 0) >= topRate * (1 - TIE_SHARE)),
    detail: `About ${formatNumber(topRate)} a second. One that keeps up commits only what it is offered: raise --peak to find its limit.`,
  };
  return [
    { question: 'Which hold this load?', answer: listed(all, ({ verdict }) => verdict === 'pass') },
    ...(topRate > 0 ? [mostOrders] : []),
    {
      question: `Which needs the fewest servers for ${peak}?`,
      answer: listed(all, ({ recommended }) => recommended?.appServers === fewest),
      detail: fewest < Infinity ? `${formatCount(fewest)}, spares included.` : 'No count of servers is enough for any.',
    },
  ];
}

function bars(title: string, all: VersusFigures[], figure: 'ordersPerSecond' | 'requestsPerSecond'): Bars[] {
  const values = all.map(({ name, [figure]: value }) => ({
    label: name,
    value: value ?? 0,
    text: formatNumber(value),
  }));
  return values.some(({ value }) => value > 0) ? [{ type: 'bars', title, bars: values }] : [];
}

function latencyChart(contenders: Contender[]): Chart {
  const series = contenders.map(({ name, run }) => ({
    name,
    points: run.timeline.buckets.map(({ startMs, latencyMs }): [number, number | null] => [startMs, latencyMs.p99]),
  }));
  return { type: 'chart', title: 'p99 of served steps', x: 'time', yLabel: 'ms', yScale: 'log', series };
}

function sectionsOf(contenders: Contender[], all: VersusFigures[], peak: string): Section[] {
  const measured = all.map((figures) => [
    figures.name,
    figures.verdict,
    formatNumber(figures.ordersPerSecond),
    formatNumber(figures.requestsPerSecond),
    formatShare(figures.servedShare),
    formatMs(figures.p99Ms),
    formatMs(figures.cpuPerRequestMs),
    figures.audit,
  ]);
  const sized = all.map(({ name, recommended, bottleneck }) => [
    name,
    recommended ? describeCounts(recommended) : 'No count is enough',
    bottleneck ? RESOURCES[bottleneck].words : 'none',
  ]);
  const doubts = contenders.flatMap(({ name, prediction, run }) => {
    const doubt = doubtOfCount(prediction, run);
    return doubt ? [{ type: 'text' as const, text: `${name}: ${doubt}` }] : [];
  });
  const findings = all.flatMap(({ name, findings }) => findings.map(({ message }) => `${name}: ${message}`));
  return [
    {
      title: 'Measured',
      blocks: [
        {
          type: 'table',
          columns: ['Set-up', 'Verdict', 'Orders/s', 'Requests/s', 'Served', 'p99', 'CPU a request', 'Audit'],
          rows: measured,
        },
        ...bars('Committed orders a second', all, 'ordersPerSecond'),
        ...bars('Requests a second, with refusals and retries', all, 'requestsPerSecond'),
        latencyChart(contenders),
      ],
    },
    {
      title: `Servers for ${peak}`,
      blocks: [
        { type: 'table', columns: ['Set-up', 'Needs', 'Bottleneck'], rows: sized },
        ...doubts,
        {
          type: 'text',
          text: 'Each set-up was calibrated and sized apart. Its own report is in a folder of its name.',
        },
      ],
    },
    ...(findings.length > 0 ? [{ title: 'Findings', blocks: [{ type: 'list' as const, items: findings }] }] : []),
  ];
}

/** A contender that misses the SLO is a result. Only a broken invariant fails the comparison. */
export function versusReport(contenders: Contender[], planned: number): Report & { verdict: Verdict } {
  const all = contenders.map(versusData);
  const [{ run, plan }] = contenders as [Contender];
  const { machine, scenario } = run.manifest;
  const peak = `${formatCount(Number(plan.peak.requestsPerSecond.toPrecision(3)))} requests/s`;
  const isBroken = ({ audit }: VersusFigures): boolean => audit === 'broken';
  const isInvalid = ({ verdict }: VersusFigures): boolean => verdict === 'inconclusive';
  const held = all.filter(({ verdict }) => verdict === 'pass').length;

  let [verdict, headline]: [Verdict, string] = ['pass', `${held} of ${all.length} set-ups held this load.`];
  if (all.length < planned)
    [verdict, headline] = ['inconclusive', `Interrupted after ${all.length} of ${planned} set-ups.`];
  if (all.some(isInvalid))
    [verdict, headline] = ['inconclusive', `These runs prove nothing: ${listed(all, isInvalid)}.`];
  if (all.some(isBroken)) [verdict, headline] = ['fail', `The audit failed for: ${listed(all, isBroken)}.`];
  return {
    title: `Side by side: ${scenario.name}`,
    subtitle: `Stampede's reference service, one run of each${machine ? `, on ${describeMachine(machine)}` : ''}`,
    verdict,
    headline,
    answers: answersOf(all, peak),
    sections: sectionsOf(contenders, all, peak),
  };
}
