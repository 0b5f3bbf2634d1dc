import type { Assessment, Evidence, Manifest, Signal } from '../core/evidence.ts';
import { Outcome } from '../core/sample.ts';
import type { Summary } from '../core/summary.ts';
import { judge } from '../core/verdict.ts';
import { Audit } from './audit/audit.ts';
import { Histogram } from './histogram.ts';
import { checkSlo } from './objectives.ts';
import { Tally } from './tally.ts';
import { checkValidity, excuseLateness, type GeneratorFigures } from './validity.ts';

/** Generators' files are replayed one after another, so a sale's first sold-out answer takes a pass of its own. */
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

function replayInto(evidence: Evidence, tally: Tally, audit: Audit | undefined): GeneratorFigures {
  const lateness = evidence.manifest.generators && new Histogram();
  let starvedRequests = 0;
  evidence.replay({
    sample(sample) {
      tally.sample(sample);
      audit?.sample(sample);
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

function uncheckedOf({ scenario, slo }: Manifest, isAudited: boolean): string[] {
  const unchecked: string[] = [];
  if (!isAudited) unchecked.push('Stock was not checked: this run has no audit.');
  if (scenario.uncheckedSteps?.length) {
    const steps = scenario.uncheckedSteps.join(', ');
    unchecked.push(`The content of the answers to ${steps} was not checked: with no \`outcomes\`, any 2xx is served.`);
  }
  if (slo && Object.keys(slo.latencyMs).length === 0) unchecked.push('Latency was not judged: the SLO sets no limit.');
  return unchecked;
}

/** Summarises a run and judges it: validity, then the audit, then the SLO. */
export function assess(evidence: Evidence): Assessment {
  const { manifest, signals, events, ledgers } = evidence;
  const { scenario, slo, state, generators = [] } = manifest;
  const tally = new Tally(scenario.isSale && generators.length > 1 ? findSellOutMs(evidence) : Infinity);
  const audit = ledgers?.length ? new Audit(ledgers) : undefined;
  const generator = replayInto(evidence, tally, audit);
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
    latenessMs: generator.latenessMs,
    cpuPerRequestMs: cpuPerRequestMs(signals, summary),
  };
}
