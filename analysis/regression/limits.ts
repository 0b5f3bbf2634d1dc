// Fixed limits, on one run and then on a set of runs.
import type { Limit } from '../../core/config/gate.ts';
import { closest } from '../../core/spelling.ts';
import type { Figures, Summary } from '../../core/summary.ts';
import type { Check, Verdict } from '../../core/verdict.ts';
import { checkLatency, checkServed } from '../objectives.ts';
import { formatMetric, servedPerSecond } from './metrics.ts';

const BADNESS: Record<Verdict, number> = { pass: 0, inconclusive: 1, fail: 2 };

function checkThroughput(value: number | null, limit: number, scope: string): Check {
  const name = `throughput${scope}`;
  const base = { kind: 'objective', name, unit: 'perSecond', limit, value } as const;
  if (value === null) return { ...base, verdict: 'inconclusive', message: `There is no ${name} to judge.` };
  const met = value >= limit;
  const [seen, required] = [value, limit].map((rate) => formatMetric(rate, 'perSecond'));
  const message = `The ${name} is ${seen}, ${met ? 'meeting' : 'under'} the ${required} required.`;
  return { ...base, verdict: met ? 'pass' : 'fail', message };
}

/** A limit on a name that the run lacks is most likely a typing mistake, and must not pass. */
function absent(what: 'step' | 'outcome', name: string, known: string[]): Check[] {
  const meant = closest(name, known);
  const hint = meant ? `Did you mean ${meant}?` : `It has ${known.slice(0, 10).join(', ') || 'none'}.`;
  const message = `The run has no ${what} named ${name}. ${hint}`;
  return [{ kind: 'objective', name: `limits of ${what} ${name}`, verdict: 'inconclusive', message }];
}

export function checkLimit(summary: Summary, limit: Limit): Check[] {
  const { step, outcome } = limit;
  if (step !== undefined && !Object.hasOwn(summary.steps, step))
    return absent('step', step, Object.keys(summary.steps));
  const figures: Figures = step === undefined ? summary : summary.steps[step]!;
  if (outcome !== undefined && !Object.hasOwn(figures.outcomes, outcome))
    return absent('outcome', outcome, Object.keys(figures.outcomes));
  const ended = outcome === undefined ? undefined : figures.outcomes[outcome];

  const names = [outcome, step].filter((name) => name !== undefined);
  const scope = names.length > 0 ? ` of ${names.join(' in ')}` : '';
  const checks = checkLatency((ended ?? figures).latencyMs, limit.latencyMs, scope);
  if (limit.servedShare !== undefined) checks.push(checkServed(figures.servedShare, limit.servedShare, scope));
  if (limit.servedPerSecond !== undefined) {
    const endedPerSecond = ended && summary.spanMs ? (ended.count * 1000) / summary.spanMs : null;
    checks.push(checkThroughput(ended ? endedPerSecond : servedPerSecond(figures), limit.servedPerSecond, scope));
  }
  return checks;
}

export interface CheckedRun {
  name: string;
  checks: Check[];
}

type Seen = Check & { run: string };

/** A latency or a rate is judged on the middle run, since any one run may be unlucky. Errors are not put down to luck. */
function decisive(seen: Seen[]): { check: Seen; isMiddle: boolean } {
  const { kind, unit } = seen[0]!;
  const worse = unit === 'share' || unit === 'perSecond' ? -1 : 1;
  const byValue = (a: Check, b: Check): number => worse * ((a.value ?? 0) - (b.value ?? 0));
  const ranked = seen.toSorted((a, b) => BADNESS[a.verdict] - BADNESS[b.verdict] || byValue(a, b));
  if (kind !== 'objective' || (unit !== 'ms' && unit !== 'perSecond'))
    return { check: ranked.at(-1)!, isMiddle: false };
  const middle = ranked[Math.floor(ranked.length / 2)]!;
  const unmeasured = middle.verdict === 'pass' ? ranked.find(({ value }) => value === null) : undefined;
  return { check: unmeasured ?? middle, isMiddle: !unmeasured };
}

/** One check for each that the runs share, with every run's value. Its interval is their range. */
export function acrossRuns(runs: CheckedRun[]): Check[] {
  const groups = new Map<string, Seen[]>();
  for (const { name: run, checks } of runs) {
    for (const [key, check] of new Map(checks.map((each) => [`${each.kind} ${each.name} ${each.limit}`, each])))
      groups.set(key, [...(groups.get(key) ?? []), { ...check, run }]);
  }
  return [...groups.values()].map((seen) => {
    const {
      check: { run, ...check },
      isMiddle,
    } = decisive(seen);
    const passed = seen.filter(({ verdict }) => verdict === 'pass').length;
    const which = isMiddle ? 'the middle run' : 'the worst run';
    const isUnanimous = passed === seen.length && !isMiddle;
    const tally = isUnanimous
      ? ` All ${passed} runs passed.`
      : ` That is ${which}, ${run}; ${passed} of ${seen.length} passed.`;
    const message = runs.length > 1 ? check.message + tally : check.message;
    const values = seen.map(({ value }) => value ?? null);
    const known = values.filter((value) => value !== null);
    if (known.length === 0) return { ...check, message };
    return { ...check, message, interval: [Math.min(...known), Math.max(...known)], runs: { candidate: values } };
  });
}
