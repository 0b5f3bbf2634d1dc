import type { DrillResult } from '../analysis/drill.ts';
import type { Assessment } from '../core/evidence.ts';
import { formatCount, plural } from '../core/format.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Answer, Block, Report, Section, Table } from './document.ts';
import { formatDetection, formatRecovery } from './recovery.ts';
import { runReport } from './run.ts';

const MAX_FAILURES_SHOWN = 20;
/** A longer table is left to the page. */
const MAX_TERMINAL_ROWS = 40;

type Recoveries = DrillResult['recoveries'];

function slowestDetection(recoveries: Recoveries): string {
  const times = recoveries.flatMap(({ detectMs }) => detectMs ?? []);
  return formatDetection(times.length > 0 ? Math.max(...times) : null);
}

function slowestRecovery(recoveries: Recoveries): string {
  const slowestMs = recoveries.reduce((slowest, { recoverMs }) => Math.max(slowest, recoverMs ?? Infinity), 0);
  return formatRecovery(slowestMs === Infinity ? null : slowestMs);
}

function mostAffected(recoveries: Recoveries): number {
  return Math.max(0, ...recoveries.map((recovery) => recovery.usersAffected));
}

function outcomeOf({ verdict, damage, attempts }: DrillResult): string {
  return (verdict === 'fail' ? damage.join(', ') : verdict) + (attempts > 1 ? ` (attempt ${attempts})` : '');
}

/** In place of a run's own answer, whose totals would mix the sale that sells out with the one that closes. */
function stockAnswers({ checks, audit }: Assessment): Answer[] {
  const allSold = checks.find(({ name }) => name === 'all stock sold');
  if (!audit || !allSold) return [];
  const broken = checks.find(({ kind, verdict }) => kind === 'audit' && verdict === 'fail');
  const audited = `With a second sale that closes unsold, ${plural(audit.orders, 'order')} passed the audit.`;
  const detail = broken?.message ?? `${allSold.message} ${audited}`;
  return [{ question: 'Was the stock right?', answer: broken ? 'No' : 'Yes', detail }];
}

export function drillRunReport(result: DrillResult, assessment: Assessment): Report {
  const { name, description, strategy, verdict, recoveries, replay } = result;
  const faults = plural(recoveries.length, 'fault');
  const headlines = {
    pass: `The ${strategy} strategy came through ${faults} with a clean audit, and sold all its stock.`,
    fail: `The ${strategy} strategy failed under ${faults}: ${outcomeOf(result)}.`,
    inconclusive: 'This drill proves nothing: see the findings.',
  };
  const recovery: Answer = {
    question: 'How soon did it recover?',
    answer: slowestRecovery(recoveries),
    detail: `From the healing. Time to detect: ${slowestDetection(recoveries)}. Users affected: ${formatCount(mostAffected(recoveries))}. Each is the worst of the faults.`,
  };
  const about: Block[] = [
    { type: 'text', text: `${description}.` },
    { type: 'code', text: replay },
  ];
  return runReport(assessment, {
    title: `Drill: ${name}`,
    headline: headlines[verdict],
    answers: [...stockAnswers(assessment), ...(recoveries.length > 0 ? [recovery] : [])],
    sections: [{ title: 'The drill', blocks: about }],
  });
}

function strategyTable(results: DrillResult[], strategies: string[]): Table {
  const rows = new Map<string, string[]>();
  for (const result of results) {
    const row = rows.get(result.name) ?? [result.name, ...strategies.map(() => 'not run')];
    row[1 + strategies.indexOf(result.strategy)] = outcomeOf(result);
    rows.set(result.name, row);
  }
  return { type: 'table', columns: ['Drill', ...strategies], rows: [...rows.values()] };
}

function recoveryTable(results: DrillResult[]): Table {
  const rows = results.map((result) => {
    const { name, recoveries, users } = result;
    const affected = `${formatCount(mostAffected(recoveries))} of ${formatCount(users)}`;
    return [name, outcomeOf(result), slowestDetection(recoveries), slowestRecovery(recoveries), affected];
  });
  return { type: 'table', columns: ['Drill', 'Result', 'To detect', 'To recover', 'Users affected'], rows };
}

function failureSection({ name, strategy, description, findings, replay, dir }: DrillResult): Section {
  const blocks: Block[] = [
    { type: 'text', text: `${description}. Its run and report are in ${dir}.` },
    { type: 'checks', checks: findings },
    { type: 'code', text: replay },
  ];
  return { title: `${name} on ${strategy}`, blocks };
}

function strategyAnswer(strategy: string, results: DrillResult[]): Answer {
  const passed = results.filter(({ verdict }) => verdict === 'pass').length;
  const faults = results.reduce((sum, { recoveries }) => sum + recoveries.length, 0);
  const orders = results.reduce((sum, result) => sum + result.orders, 0);
  const damage = [...new Set(results.flatMap((result) => result.damage))].join(', ');
  return {
    question: `Did ${strategy} hold?`,
    answer: `${formatCount(passed)} of ${formatCount(results.length)} passed`,
    detail: `${plural(faults, 'fault')} and ${plural(orders, 'audited order')}.${damage && ` Found: ${damage}.`}`,
  };
}

/** Several drills, on one strategy or more. `planned` is larger than the results where the series was interrupted. */
export function drillsReport(results: DrillResult[], planned: number): Report & { verdict: Verdict } {
  const strategies = [...new Set(results.map(({ strategy }) => strategy))];
  const resultsOf = (strategy: string): DrillResult[] => results.filter((result) => result.strategy === strategy);
  const troubled = results.filter(({ verdict }) => verdict !== 'pass');
  const failed = troubled.filter(({ verdict }) => verdict === 'fail').length;
  const unproven = troubled.length - failed + planned - results.length;
  const verdict = failed > 0 ? 'fail' : unproven > 0 ? 'inconclusive' : 'pass';
  const headlines = {
    pass: `All ${plural(planned, 'drill')} passed: nothing oversold, no second order, no order lost, and all stock sold.`,
    fail: `${formatCount(failed)} of ${plural(planned, 'drill')} failed.`,
    inconclusive: `No drill failed, but ${formatCount(unproven)} of ${formatCount(planned)} proved nothing or did not run.`,
  };
  const isComparison = strategies.length > 1;
  const isLong = results.length > MAX_TERMINAL_ROWS * strategies.length;
  const sections: Section[] = [
    ...(isComparison
      ? [{ title: 'Strategy by fault', detail: isLong, blocks: [strategyTable(results, strategies)] }]
      : []),
    ...strategies.map((strategy) => ({
      title: `Recovery of ${strategy}, at each drill's worst`,
      detail: isComparison || isLong,
      blocks: [recoveryTable(resultsOf(strategy))],
    })),
    ...troubled.slice(0, MAX_FAILURES_SHOWN).map(failureSection),
  ];
  const answers = strategies.map((strategy) => strategyAnswer(strategy, resultsOf(strategy)));
  return { title: 'Fault drills', verdict, headline: headlines[verdict], answers, sections };
}
