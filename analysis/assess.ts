import type { Assessment, Evidence, Manifest, Signal } from '../core/evidence.ts';
import { Outcome, type Sink } from '../core/sample.ts';
import type { Summary } from '../core/summary.ts';
import { judge } from '../core/verdict.ts';
import { Audit } from './audit/audit.ts';
import { Histogram } from './histogram.ts';
import { checkSlo } from './objectives.ts';
import { RecoveryMeter } from './recovery.ts';
import { Tally } from './tally.ts';
import { checkValidity, excuseLateness, type GeneratorFigures } from './validity.ts';

/** The samples of several lanes are not in order, so their first sold-out answer takes a pass of its own. */
function findSellOutMs(evidence: Evidence): number {
  let sellOutMs = Infinity;
  evidence.replay({
    sample({ outcome, endMs }) {
      if (endMs < sellOutMs && outcome === Outcome.soldOut) sellOutMs = endMs;
    },
    userEnd() {},
  });
  return sellOutMs;
}

function replayInto(evidence: Evidence, tally: Tally, others: (Sink | undefined)[]): GeneratorFigures {
  const lateness = evidence.manifest.generators && new Histogram();
  let starvedRequests = 0;
  evidence.replay({
    sample(sample) {
      tally.sample(sample);
      for (const sink of others) sink?.sample(sample);
      lateness?.record(sample.lateMs);
      if (sample.outcome === Outcome.generatorLimit) starvedRequests++;
    },
    userEnd: (end) => tally.userEnd(end),
  });
  const { p50, p99, max } = (lateness ?? new Histogram()).latency();
  return { starvedRequests, latenessMs: p50 === null || p99 === null || max === null ? null : { p50, p99, max } };
}

function cpuPerRequestMs(signals: Signal[], { requests }: Summary): number | null {
  const points = signals.find((signal) => signal.name === 'app.cpuSeconds')?.points ?? [];
  if (points.length < 2 || requests === 0) return null;
  return ((points.at(-1)![1] - points[0]![1]) * 1000) / requests;
}

function uncheckedOf({ scenario, slo, unchecked: given = [] }: Manifest, isAudited: boolean): string[] {
  const unchecked = [...given];
  if (!isAudited) unchecked.push('Stock was not checked: this run has no audit.');
  if (scenario.uncheckedSteps?.length) {
    const steps = scenario.uncheckedSteps.join(', ');
    unchecked.push(`The content of the answers to ${steps} was not checked: with no \`outcomes\`, any 2xx is served.`);
  }
  if (slo && Object.keys(slo.latencyMs).length === 0) unchecked.push('Latency was not judged: the SLO sets no limit.');
  return unchecked;
}

/** Summarises a run and judges it: validity, the audit, then the SLO. A tally that is filled already saves a replay. */
export function assess(evidence: Evidence, filled?: Tally): Assessment {
  const { manifest, signals, events, ledgers } = evidence;
  const { scenario, slo, state, generators = [] } = manifest;
  const isInterleaved = generators.length > (manifest.driver === 'node' ? 1 : 0);
  const tally = filled ?? new Tally(isInterleaved ? findSellOutMs(evidence) : Infinity);
  const audit = ledgers?.length ? new Audit(ledgers) : undefined;
  const faults = events.some(({ kind }) => kind === 'fault')
    ? new RecoveryMeter(events, slo?.latencyMs.p99)
    : undefined;
  const generator = filled ? { latenessMs: null, starvedRequests: 0 } : replayInto(evidence, tally, [audit, faults]);
  const summary = manifest.summary ?? tally.summary();

  const hasWholeHistory = state === 'complete' && generators.every(({ finished }) => finished);
  const audited = audit?.finish({ hasWholeHistory });
  const objectives = slo ? checkSlo(summary, slo, { isSale: scenario.isSale ?? false }) : [];
  const checks = [
    ...checkValidity(manifest, summary, generator),
    ...(manifest.checks ?? []),
    ...(audited?.checks ?? []),
    ...objectives.map((check) => excuseLateness(check, generator.latenessMs)),
  ];
  return {
    ...judge(checks, [...uncheckedOf(manifest, audited !== undefined), ...(audited?.unchecked ?? [])]),
    manifest,
    summary,
    timeline: tally.timeline(),
    signals,
    events,
    audit: audited?.figures ?? null,
    recoveries: faults?.finish() ?? [],
    latenessMs: generator.latenessMs,
    cpuPerRequestMs: cpuPerRequestMs(signals, summary),
  };
}
