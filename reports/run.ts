import { type Assessment, describeMachine, type Manifest } from '../core/evidence.ts';
import { formatMs, formatNumber } from '../core/format.ts';
import { Outcome } from '../core/sample.ts';
import type { Summary, Timeline } from '../core/summary.ts';
import type { Answer, Block, Mark, Report, Section } from './document.ts';
import {
  confidenceAnswer,
  exhaustedAnswer,
  headlineOf,
  isSimulated,
  servedAnswer,
  speedAnswer,
  stockAnswer,
} from './run/answers.ts';
import { recoveryBlocks } from './recovery.ts';
import { latencyChart, loadChart, outcomesChart, stockChart } from './run/charts.ts';
import { signalSections } from './run/signals.ts';
import { aboutTable, eventsTable, outcomesTable, predictionTable, stepsTable } from './run/tables.ts';
import { findUpturn, type Upturn } from './run/upturn.ts';

/** What a larger job adds to the report of its run. */
export interface RunExtras {
  title?: string | undefined;
  headline?: string | undefined;
  /** Shown first, with the verdict. One that asks a built-in question replaces its answer. */
  answers?: Answer[] | undefined;
  /** Shown after the findings, before the run's own evidence. */
  sections?: Section[] | undefined;
  /** Laid over the measurement. */
  prediction?: { summary: Summary; timeline: Timeline } | undefined;
}

function subtitleOf({ system, machine, startedAt }: Manifest): string {
  const started = startedAt && `${new Date(startedAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return [system, machine && describeMachine(machine), started].filter(Boolean).join(' · ');
}

function marksOf({ events, summary }: Assessment, upturn: Upturn | undefined): Mark[] {
  const marks: Mark[] = [...events];
  const sellOutMs = summary.beforeSellOut?.sellOutMs;
  if (sellOutMs !== undefined && !events.some(({ label }) => /^sold.out$/i.test(label)))
    marks.push({ timeMs: sellOutMs, kind: 'sale', label: 'sold out' });
  if (upturn) marks.push({ timeMs: upturn.timeMs, kind: 'note', label: 'latency turned upward' });
  return marks;
}

function describeUpturn({ timeMs, calmMs, peakMs, offeredPerSecond }: Upturn): string {
  const when = `at ${formatNumber(timeMs / 1000)} s, with ${formatNumber(offeredPerSecond)} steps a second offered`;
  return `Latency turned upward ${when}: p99 went from about ${formatMs(calmMs)} to as much as ${formatMs(peakMs)}.`;
}

function timeBlocks(assessment: Assessment, marks: Mark[], upturn: Upturn | undefined): Block[] {
  const { timeline, summary, manifest, audit } = assessment;
  const last = timeline.buckets.at(-1);
  if (!last) return [{ type: 'text', text: 'Unavailable: this run holds no samples to chart over time.' }];
  return [
    loadChart(timeline, marks),
    { ...latencyChart(timeline, marks, manifest.slo), ...(upturn && { caption: describeUpturn(upturn) }) },
    outcomesChart(timeline, summary, marks),
    ...(audit?.stockLeft.length ? [stockChart(audit, last.startMs, marks)] : []),
  ];
}

function predictionBlocks({ summary, timeline, manifest }: Assessment, prediction: RunExtras['prediction']): Block[] {
  if (!prediction) return [];
  return [
    predictionTable(summary, prediction.summary),
    loadChart(timeline, [], prediction.timeline),
    latencyChart(timeline, [], manifest.slo, prediction.timeline),
  ];
}

function repeatedWinsNote({ summary, audit }: Assessment): Block[] {
  if (!audit || (summary.outcomes[Outcome.won]?.count ?? 0) <= audit.orders) return [];
  const text = 'There are more `won` answers than orders, since a winner who clicks again hears `won` again.';
  return [{ type: 'text', text }];
}

function sectionsOf(assessment: Assessment, extras: RunExtras, upturn: Upturn | undefined): Section[] {
  const { summary, checks, findings, unchecked, signals, events } = assessment;
  const marks = marksOf(assessment, upturn);
  const passed = checks.filter(({ verdict }) => verdict === 'pass');
  const audit = passed.filter(({ kind }) => kind === 'audit');
  const { telling, others } = signalSections(signals, marks);
  const otherChecks = passed.filter(({ kind }) => kind !== 'audit');
  const outcomes = outcomesTable(summary);
  const ifAny = (items: unknown[], block: Block): Block[] => (items.length > 0 ? [block] : []);
  const sections: Section[] = [
    { title: 'Findings', blocks: ifAny(findings, { type: 'checks', checks: findings }) },
    { title: 'Faults', blocks: recoveryBlocks(assessment.recoveries) },
    ...(extras.sections ?? []),
    { title: 'Over time', detail: true, blocks: timeBlocks(assessment, marks, upturn) },
    { title: 'Predicted and measured', blocks: predictionBlocks(assessment, extras.prediction) },
    telling,
    {
      title: 'Events',
      detail: true,
      folded: events.every(({ kind }) => kind === 'sale'),
      blocks: ifAny(events, eventsTable(events)),
    },
    { title: 'Steps', blocks: [stepsTable(summary)] },
    { title: 'Outcomes', blocks: [...ifAny(outcomes.rows, outcomes), ...repeatedWinsNote(assessment)] },
    { title: 'Stock audit', blocks: ifAny(audit, { type: 'checks', checks: audit }) },
    {
      title: 'Checks passed',
      detail: true,
      folded: true,
      blocks: ifAny(otherChecks, { type: 'checks', checks: otherChecks }),
    },
    { title: 'Not checked', blocks: ifAny(unchecked, { type: 'list', items: unchecked }) },
    others,
    { title: 'About this run', detail: true, folded: true, blocks: [aboutTable(assessment)] },
  ];
  return sections.filter(({ blocks }) => blocks.length > 0);
}

/** The report of a run, an import or a simulation. */
export function runReport(assessment: Assessment, extras: RunExtras = {}): Report {
  const { manifest, verdict, timeline } = assessment;
  const upturn = findUpturn(timeline);
  const first = extras.answers ?? [];
  const own = [
    stockAnswer(assessment),
    servedAnswer(assessment),
    speedAnswer(assessment, upturn),
    verdict === 'pass' ? undefined : exhaustedAnswer(assessment),
    confidenceAnswer(assessment),
  ].flatMap((answer) => (answer && !first.some(({ question }) => question === answer.question) ? answer : []));
  return {
    title: extras.title ?? `${isSimulated(assessment) ? 'Simulation' : 'Load test'}: ${manifest.scenario.name}`,
    subtitle: subtitleOf(manifest),
    verdict,
    headline: extras.headline ?? headlineOf(assessment),
    answers: [...first, ...own],
    sections: sectionsOf(assessment, extras, upturn),
  };
}
