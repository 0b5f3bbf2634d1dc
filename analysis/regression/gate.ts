import type { GateConfig } from '../../core/config/gate.ts';
import type { Slo } from '../../core/config/slo.ts';
import type { Assessment } from '../../core/evidence.ts';
import { type Check, judge, type Judgement } from '../../core/verdict.ts';
import { checkSlo } from '../objectives.ts';
import { excuseLateness } from '../validity.ts';
import type { Change } from './change.ts';
import { acrossRuns, checkLimit } from './limits.ts';
import { type RunFigures, runFigures } from './metrics.ts';
import { checkRegression, type Regression, undecidable } from './regression.ts';
import { checkServers, type Sizer } from './servers.ts';

const ORDER: Check['kind'][] = ['validity', 'audit', 'objective', 'regression'];
const DEFAULT_SLO: Slo = { latencyMs: {}, servedShare: 0.99 };

export interface GateRun {
  name: string;
  assessment: Assessment;
}

export interface Baseline {
  runs: RunFigures[];
  /** Why some of the runs cannot be relied on. */
  flaws: string[];
}

export interface GateRules {
  gate: GateConfig;
  /** Left out, each run is held to its own. */
  slo?: Slo | undefined;
  size?: Sizer | undefined;
}

export interface GateResult extends Judgement {
  candidates: string[];
  baselineRuns: number;
  changes: Change[];
}

/** A baseline may miss its SLO, but it must be a whole and honest measurement. */
export function flawsOf({ name, assessment }: GateRun): string[] {
  const isStopped = assessment.manifest.state === 'stopped';
  const flaw = assessment.findings.find(({ kind }) => kind === 'validity' || kind === 'audit' || isStopped);
  return flaw ? [`${name}: ${flaw.message}`] : [];
}

function checkRun({ manifest, summary, checks, latenessMs }: Assessment, { gate, slo }: GateRules): Check[] {
  const objectivesOf = (objective: Slo): Check[] => checkSlo(summary, objective, { isSale: manifest.scenario.isSale });
  const judgedBefore = new Set(manifest.slo ? objectivesOf(manifest.slo).map(({ name }) => name) : []);
  const limits = gate.limits.flatMap((limit) => checkLimit(summary, limit));
  // A limit with no step or outcome takes the place of the SLO's.
  const objectives = objectivesOf(slo ?? manifest.slo ?? DEFAULT_SLO).filter(
    ({ name }) => !limits.some((limit) => limit.name === name),
  );
  return [
    ...checks.filter(({ kind, name }) => kind !== 'objective' || !judgedBefore.has(name)),
    ...[...objectives, ...limits].map((check) => excuseLateness(check, latenessMs)),
  ];
}

/** Each scenario is judged apart, so that one's good runs cannot outvote another's bad one. */
function checkRuns(runs: GateRun[], rules: GateRules): Check[] {
  const fingerprintOf = (run: GateRun): string => run.assessment.manifest.scenario.fingerprint;
  const scenarios = [...new Set(runs.map(fingerprintOf))];
  return scenarios.flatMap((fingerprint) => {
    const alike = runs.filter((run) => fingerprintOf(run) === fingerprint);
    const checks = acrossRuns(alike.map(({ name, assessment }) => ({ name, checks: checkRun(assessment, rules) })));
    return scenarios.length > 1
      ? checks.map((check) => ({ ...check, name: `${check.name} (${alike[0]?.name})` }))
      : checks;
  });
}

function compare(candidates: GateRun[], baseline: Baseline | undefined, { gate, size }: GateRules): Regression {
  if (!baseline) return { checks: [], changes: [], unchecked: ['Regression was not checked: there is no baseline.'] };
  if (baseline.flaws.length > 0) {
    const message = `The baseline is not sound, so measure it again. ${baseline.flaws[0]}`;
    return { checks: [undecidable('sound baseline', message)], changes: [], unchecked: [] };
  }
  const regression = checkRegression(
    baseline.runs,
    candidates.map(({ assessment }) => runFigures(assessment)),
    gate,
  );
  if (regression.changes.length === 0) return regression;
  if (size) regression.checks.push(checkServers(regression.changes, size, gate.minEffect));
  else
    regression.unchecked.push(
      'Servers at launch were not counted: that takes `system.app`, and `demand` or `traffic`, in --config.',
    );
  return regression;
}

/** Validity, the audit, fixed limits, then regression. Limits and regression are judged only on valid runs. */
export function judgeGate(candidates: GateRun[], baseline: Baseline | undefined, rules: GateRules): GateResult {
  const ofRuns = checkRuns(candidates, rules);
  const isValid = ofRuns.every(({ kind, verdict }) => kind !== 'validity' || verdict === 'pass');
  const regression = isValid
    ? compare(candidates, baseline, rules)
    : { checks: [], changes: [], unchecked: ['Limits and regression were not judged: the evidence is not valid.'] };
  const checks = [...ofRuns.filter(({ kind }) => isValid || kind !== 'objective'), ...regression.checks];
  checks.sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));

  const limitsLatency = checks.some(({ kind, unit }) => kind === 'objective' && unit === 'ms');
  const ofEvidence = candidates
    .flatMap(({ assessment }) => assessment.unchecked)
    .filter((line) => !line.startsWith('Latency was not judged'));
  const ofLatency = isValid && !limitsLatency ? ['Latency has no fixed limit: set one in `slo` or `gate.limits`.'] : [];
  return {
    ...judge(checks, [...new Set([...ofEvidence, ...ofLatency, ...regression.unchecked])]),
    candidates: candidates.map(({ name }) => name),
    baselineRuns: baseline?.runs.length ?? 0,
    changes: regression.changes,
  };
}
