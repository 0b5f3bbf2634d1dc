import type { Assessment } from '../../core/evidence.ts';
import { formatNumber } from '../../core/format.ts';
import type { Summary } from '../../core/summary.ts';
import type { Judgement, Verdict } from '../../core/verdict.ts';
import type { Bracket, Observation, Trial } from './rate-search.ts';

/** A failing rate further above the passing one than this does not mark the limit. */
const MAX_GAP = 0.1;

export interface RateObservation extends Observation {
  servedShare: number | null;
  p99Ms: number | null;
  requestsPerSecond: number | null;
}

/** Rates are new users per second. */
export interface Breakpoint extends Pick<Bracket, 'passRate' | 'failRate'> {
  verdict: Verdict;
  /** What the verdict rests on, or what to change. */
  message: string;
  trials: Trial<RateObservation>[];
}

/** Of a measured or a simulated run. */
export function observe(run: Pick<Judgement, 'verdict' | 'findings'> & { summary: Summary }): RateObservation {
  const { verdict, findings, summary } = run;
  const broken = findings.find((finding) => finding.kind === 'audit' && finding.verdict === 'fail');
  return {
    verdict,
    reason: (broken ?? findings.find((finding) => finding.verdict === verdict))?.message ?? null,
    isFinal: broken !== undefined,
    servedShare: summary.servedShare,
    p90Ms: summary.latencyMs.p90,
    p99Ms: summary.latencyMs.p99,
    requestsPerSecond: summary.requestsPerSecond,
  };
}

/** The commonest ending of a run's steps, to explain one that served nobody. */
export function commonestOutcome({ summary }: Assessment): string {
  return Object.entries(summary.outcomes).sort(([, a], [, b]) => b.count - a.count)[0]?.[0] ?? 'no answer';
}

function conclude({ passRate, failRate, limit, settled, trials }: Bracket): [Verdict, string] {
  const last = trials.at(-1);
  const at = (trial: Trial): string => `At ${formatNumber(trial.rate)}/s: ${trial.reason}`;
  if (last?.isFinal) return [last.verdict, at(last)];
  if (!settled) return ['inconclusive', 'The verdicts kept changing. Use a longer --duration, or a quieter machine.'];
  if (!limit) return ['inconclusive', 'The highest rate allowed still met the SLO. Raise --max.'];
  if (passRate === null) return [limit.verdict, at(limit)];
  const failure = trials.findLast((trial) => trial.rate === failRate);
  if (failure && (failure === limit || failure.rate <= passRate * (1 + MAX_GAP))) return ['pass', at(failure)];
  return ['inconclusive', at(limit)];
}

export function judgeBracket(bracket: Bracket<RateObservation>): Breakpoint {
  const [verdict, message] = conclude(bracket);
  return { verdict, passRate: bracket.passRate, failRate: bracket.failRate, message, trials: bracket.trials };
}
