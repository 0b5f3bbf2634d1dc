import type { Slo } from '../core/config/slo.ts';
import { formatMs, formatShare } from '../core/format.ts';
import { Outcome } from '../core/sample.ts';
import type { Latency, Percentile, Summary } from '../core/summary.ts';
import type { Check } from '../core/verdict.ts';

/** `scope` continues the name, as in ` of winners`. */
export function checkLatency(latency: Latency, limitsMs: Slo['latencyMs'], scope = ''): Check[] {
  return Object.entries(limitsMs).flatMap(([percentile, limit]): Check[] => {
    if (limit === undefined) return [];
    const name = `${percentile}${scope}`;
    const value = latency[percentile as Percentile];
    const base = { kind: 'objective', name, unit: 'ms', limit, value } as const;
    if (value === null) return [{ ...base, verdict: 'inconclusive', message: `There is no ${name} to judge.` }];
    const met = value <= limit;
    const message = `The ${name} is ${formatMs(value)}, ${met ? 'within' : 'over'} the limit of ${formatMs(limit)}.`;
    return [{ ...base, verdict: met ? 'pass' : 'fail', message }];
  });
}

export function checkServed(value: number | null, limit: number, scope = ''): Check {
  const name = `served share${scope}`;
  const base = { kind: 'objective', name, unit: 'share', limit, value } as const;
  if (value === null) return { ...base, verdict: 'inconclusive', message: `There is no ${name} to judge.` };
  const met = value >= limit;
  const message = `The ${name} is ${formatShare(value)}, ${met ? 'meeting' : 'under'} the ${formatShare(limit)} required.`;
  return { ...base, verdict: met ? 'pass' : 'fail', message };
}

const NO_WIN: Check = {
  kind: 'objective',
  name: 'someone won',
  verdict: 'inconclusive',
  message: 'Nobody won, so buying was never proved. Check that the sale is open and stocked before the run.',
};

/** Fast sold-out answers can hide slow purchases, so a sale is also judged on its winners and before sell-out. */
export function checkSlo(summary: Summary, slo: Slo, { isSale = false }: { isSale?: boolean } = {}): Check[] {
  const checks = [checkServed(summary.servedShare, slo.servedShare), ...checkLatency(summary.latencyMs, slo.latencyMs)];
  const winners = summary.outcomes[Outcome.won];
  if (winners) checks.push(...checkLatency(winners.latencyMs, slo.latencyMs, ' of winners'));
  else if (isSale || summary.beforeSellOut) checks.push(NO_WIN);

  const early = summary.beforeSellOut;
  if (early) {
    checks.push(checkServed(early.servedShare, slo.servedShare, ' before sell-out'));
    checks.push(...checkLatency(early.latencyMs, slo.latencyMs, ' before sell-out'));
  }
  return checks;
}
