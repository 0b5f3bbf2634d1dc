import { ENOUGH_RUNS, type GateConfig, type MetricFamily, MIN_RUNS } from '../../core/config/gate.ts';
import { plural } from '../../core/format.ts';
import type { Check } from '../../core/verdict.ts';
import { type Change, compareMetric, formatRatio } from './change.ts';
import { CPU, type Metric, metricsOf, type RunFigures } from './metrics.ts';

/** The chance that unchanged code fails, over all metrics together. */
export const FALSE_ALARM_RATE = 0.01;
/** A pass that leaves room for a change this large says so. */
const WIDE_RATIO = 1.25;

const FOR_CPU = 'Add probes.pids or probes.prometheus to the file';

export interface Regression {
  checks: Check[];
  changes: Change[];
  unchecked: string[];
}

export function undecidable(name: string, message: string): Check {
  return { kind: 'regression', name, verdict: 'inconclusive', message };
}

function hardwareOf({ machine }: RunFigures): string {
  return machine
    ? `${plural(machine.cores, 'core')} of ${machine.cpu} (${machine.platform} ${machine.arch})`
    : 'unknown';
}

const CONDITIONS = [
  {
    name: 'scenario',
    of: ({ scenario }: RunFigures): string => scenario.fingerprint,
    remedy: 'Run both sides with the same traffic, journeys and step names.',
  },
  {
    name: 'driver',
    of: (run: RunFigures): string => run.driver,
    remedy: 'Give both sides the same --driver, or tool.',
  },
  { name: 'hardware', of: hardwareOf, remedy: 'Measure the baseline on this machine, as `stampede compare` does.' },
];

/** Runs that share this can be compared. */
export function conditionsOf(run: RunFigures): string {
  return JSON.stringify(CONDITIONS.map((condition) => condition.of(run)));
}

export function checkAlike(runs: RunFigures[]): Check[] {
  return CONDITIONS.flatMap(({ name, of, remedy }) => {
    const examples = [...new Map(runs.map((run) => [of(run), run])).values()];
    if (examples.length < 2) return [];
    const kinds = examples
      .slice(0, 3)
      .map((run) => (name === 'scenario' ? `${run.scenario.name} [${of(run)}]` : of(run)));
    return undecidable(
      `same ${name}`,
      `Runs that differ in ${name} cannot be compared: ${kinds.join('; ')}. ${remedy}`,
    );
  });
}

function checkEnough(baseline: number, candidate: number): Check[] {
  if (Math.min(baseline, candidate) >= MIN_RUNS) return [];
  const message =
    `No regression can be told from noise with ${plural(baseline, 'baseline run')} and ${plural(candidate, 'candidate run')}. ` +
    `It takes at least ${MIN_RUNS} runs a side, and about ${ENOUGH_RUNS} to catch a change of 10%. ` +
    'Make them with `stampede run --repeat` or `stampede compare`.';
  return [undecidable('enough runs', message)];
}

const byStart = (a: RunFigures, b: RunFigures): number => Date.parse(a.startedAt ?? '') - Date.parse(b.startedAt ?? '');

/** True when, in order of time, each two runs are one of either side. */
function tookTurns(baseline: RunFigures[], candidate: RunFigures[]): boolean {
  const all = [...baseline, ...candidate];
  if (baseline.length !== candidate.length || all.some((run) => run.startedAt === null)) return false;
  if (new Set(all.map((run) => run.startedAt)).size < all.length) return false;
  const sides = all.sort(byStart).map((run) => baseline.includes(run));
  return sides.every((isBaseline, at) => at % 2 === 0 || isBaseline !== sides[at - 1]);
}

/** Bonferroni's correction in two steps, so that a dozen latencies do not take the power from CPU and throughput. */
export function alphaOf(metric: Metric, metrics: Metric[]): number {
  const families = new Set(metrics.map(({ family }) => family)).size;
  return FALSE_ALARM_RATE / families / metrics.filter(({ family }) => family === metric.family).length;
}

function checkWanted(wanted: MetricFamily[], metrics: Metric[]): Check[] {
  return wanted
    .filter((family) => !metrics.some((metric) => metric.family === family))
    .map((family) => {
      const remedy = family === 'cpu' ? FOR_CPU : 'Use results that have it';
      return undecidable(`${family} against the baseline`, `No run has a figure for ${family}. ${remedy}.`);
    });
}

function blindSpots(changes: Change[]): string[] {
  const wide = changes.flatMap(({ metric, status, ratioInterval }) => {
    const worst = ratioInterval[metric.worse > 0 ? 1 : 0];
    return status === 'unchanged' && worst ** metric.worse > WIDE_RATIO ? `${metric.name} ${formatRatio(worst)}` : [];
  });
  return wide.length > 0
    ? [`Noise could hide changes up to these, which more or longer runs would narrow: ${wide.join(', ')}.`]
    : [];
}

export function checkRegression(
  baseline: RunFigures[],
  candidate: RunFigures[],
  { minEffect, metrics: wanted }: Pick<GateConfig, 'minEffect' | 'metrics'>,
): Regression {
  const all = [...baseline, ...candidate];
  const obstacles = [...checkAlike(all), ...checkEnough(baseline.length, candidate.length)];
  if (obstacles.length > 0) return { checks: obstacles, changes: [], unchecked: [] };

  const isInterleaved = tookTurns(baseline, candidate);
  const sides = [baseline, candidate].map((runs) => (isInterleaved ? runs.toSorted(byStart) : runs));
  const metrics = metricsOf(all).filter(({ family }) => wanted?.includes(family) ?? true);
  const checks = checkWanted(wanted ?? (metrics.length === 0 ? ['latency'] : []), metrics);
  const changes: Change[] = [];
  for (const metric of metrics) {
    const [before = [], after = []] = sides.map((runs) => runs.flatMap((run) => metric.of(run) ?? []));
    const missing = all.length - before.length - after.length;
    if (missing > 0) {
      const message = `The ${metric.name} is missing from ${missing} of ${all.length} runs. Measure both sides in the same way.`;
      checks.push(undecidable(`${metric.name} against the baseline`, message));
    } else
      changes.push(compareMetric(metric, before, after, { minEffect, alpha: alphaOf(metric, metrics), isInterleaved }));
  }

  const unchecked = blindSpots(changes);
  if (!wanted && !metrics.includes(CPU)) unchecked.push(`CPU per request was not compared: no run has it. ${FOR_CPU}.`);
  if (all[0]?.machine === null) unchecked.push('Whether the hardware was the same: imported files do not say.');
  if (!isInterleaved)
    unchecked.push('The two sides did not take turns, so a machine that slowed between them looks like a regression.');
  return { checks: [...changes.map(({ check }) => check), ...checks], changes, unchecked };
}
