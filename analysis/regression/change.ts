// Whether one metric got worse: by more than chance, and by more than matters.
import { ENOUGH_RUNS } from '../../core/config/gate.ts';
import { plural } from '../../core/format.ts';
import type { Check } from '../../core/verdict.ts';
import { studentCritical, studentTail } from '../student.ts';
import { blocked, despiteOutliers, type Difference, mean, welch } from './difference.ts';
import { formatMetric, logScale, type Metric } from './metrics.ts';

/** A rise this unlikely by chance, though not unlikely enough to fail, is worth more runs. */
const SUSPICIOUS_CHANCE = 0.01;
/** From here on, a metric that is merely noisy, as a p99 often is, no longer holds up the verdict. */
const RUNS_TO_OUTVOTE_NOISE = 5;

export interface Rules {
  minEffect: number;
  /** This metric's part of the gate's chance of a false alarm. */
  alpha: number;
  /** The runs took turns, and the two lists are in order of time. */
  isInterleaved: boolean;
}

export interface Change {
  metric: Metric;
  /** Geometric means. */
  baseline: number;
  candidate: number;
  /** Of the candidate over the baseline. */
  ratio: number;
  ratioInterval: [number, number];
  status: 'regressed' | 'undecided' | 'improved' | 'unchanged';
  check: Check;
}

export function formatRatio(ratio: number): string {
  if (ratio >= 10) return ratio >= 1000 ? 'over ×1,000' : `×${Math.round(ratio)}`;
  const percent = Math.abs(ratio - 1) * 100;
  return `${ratio < 1 ? '-' : '+'}${percent.toFixed(percent < 20 ? 1 : 0)}%`;
}

/** The runs a side that would make this estimate significant, were it and the noise to stay as they are. */
function runsToDecide({ estimate, standardError }: Difference, runs: number, alpha: number): number {
  const decides = (more: number): boolean =>
    studentTail((Math.abs(estimate) / standardError) * Math.sqrt(more / runs), 2 * more - 2) < alpha;
  let needed = runs + 1;
  while (needed < ENOUGH_RUNS && !decides(needed)) needed++;
  return needed;
}

/** Each side needs at least two values. */
export function compareMetric(metric: Metric, before: number[], after: number[], rules: Rules): Change {
  const { name, unit, worse } = metric;
  const { log, resolution } = logScale(metric, [...before, ...after]);
  const difference = despiteOutliers(
    rules.isInterleaved ? blocked : welch,
    before.map(log),
    after.map(log),
    rules.alpha,
  );
  const margin = studentCritical(rules.alpha, difference.degrees) * difference.standardError;
  const baseline = Math.exp(mean(before.map(log)));
  const ratio = Math.exp(difference.estimate);
  const candidate = baseline * ratio;
  const ratioInterval: [number, number] = [ratio / Math.exp(margin), ratio * Math.exp(margin)];

  // The hair keeps a change of exactly the allowance from failing by rounding.
  const allowance = Math.max(baseline * rules.minEffect, resolution) + baseline * 1e-9;
  const matters = Math.abs(candidate - baseline) > allowance;
  const isWorse = worse * difference.estimate > 0;
  const runs = Math.min(before.length, after.length);
  const couldHaveDoubled = runs < RUNS_TO_OUTVOTE_NOISE && worse * difference.estimate + margin > Math.LN2;
  const isSuspicious = (): boolean =>
    studentTail(Math.abs(difference.estimate) / difference.standardError, difference.degrees) < SUSPICIOUS_CHANCE;

  let status: Change['status'] = 'unchanged';
  if (matters && Math.abs(difference.estimate) > margin) status = isWorse ? 'regressed' : 'improved';
  else if (matters && isWorse && runs < ENOUGH_RUNS && (couldHaveDoubled || isSuspicious())) status = 'undecided';

  const [low, high] = ratioInterval.map(formatRatio);
  const moved = `went from ${formatMetric(baseline, unit)} to ${formatMetric(candidate, unit)}: ${formatRatio(ratio)} (${low} to ${high})`;
  const conclusions = {
    regressed: () =>
      `That is beyond chance, and more than the ${formatRatio(1 + (worse * allowance) / baseline)} allowed.`,
    undecided: () =>
      `That could be chance, with so few runs. Make at least ${plural(runsToDecide(difference, runs, rules.alpha), 'run')} a side.`,
    improved: () => 'That is an improvement.',
    unchanged: () => (matters ? 'That is within the noise.' : 'That is too small to matter.'),
  };
  const check: Check = {
    kind: 'regression',
    name: `${name} against the baseline`,
    verdict: status === 'regressed' ? 'fail' : status === 'undecided' ? 'inconclusive' : 'pass',
    message: `The ${name} ${moved}. ${conclusions[status]()}`,
    unit,
    limit: baseline + worse * allowance,
    value: candidate,
    interval: [baseline * ratioInterval[0], baseline * ratioInterval[1]],
    runs: { candidate: after, baseline: before },
  };
  return { metric, baseline, candidate, ratio, ratioInterval, status, check };
}
