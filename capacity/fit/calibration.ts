import type { SystemInput } from '../../core/config/system.ts';
import { formatNumber, formatShare } from '../../core/format.ts';
import { type Figure, fitFigures } from './figures.ts';
import { isSaturated } from './ladder.ts';
import { busiest, concurrency, type Limits, type LoadStep, meanMs, pooled, type Use } from './load-step.ts';
import { systemSection } from './system-section.ts';
import { fitUsl, type UslFit } from './usl.ts';

/** Served this far under the offered rate, a step ran at the system's ceiling. */
const SHORTFALL = 0.9;
/** A resource this busy explains a ceiling. */
const FULL = 0.8;
/** A figure whose 95% margin is a larger part of it than this is too loose to plan on. */
const LOOSE = 0.3;

export interface StepFigures {
  usersPerSecond: number;
  servedPerSecond: number;
  meanMs: number | null;
  concurrency: number;
  busiest: Use | null;
  /** It queued or failed, so no cost was taken from it. */
  saturated: boolean;
}

export interface Calibration {
  /** The `system` section, as a file spells it. */
  system: SystemInput;
  figures: Figure[];
  steps: StepFigures[];
  scaling: UslFit | null;
  /** What could not be measured, and what would measure it. */
  notes: string[];
}

const pathOf = (figure: Figure): string => figure.path.join('.');

/** A ceiling that no probed resource explains is a cap on requests at once, which Little's law gives. */
function hiddenWorkers(steps: LoadStep[], figures: Figure[], limits: Limits): Figure[] {
  const serviceMs = figures.find((figure) => pathOf(figure) === 'app.serviceTime')?.value;
  const atCeiling = steps.find(
    (step) =>
      pooled(step.answers).count === step.requests &&
      isSaturated(step, steps) &&
      step.servedPerSecond < (SHORTFALL * step.requests) / step.seconds &&
      (busiest(step, limits)?.share ?? 0) < FULL,
  );
  if (!serviceMs || !atCeiling || figures.some((figure) => pathOf(figure) === 'app.maxThreads')) return [];
  const value = Math.max(1, (atCeiling.servedPerSecond * serviceMs) / 1000 / limits.servers);
  const method = 'requests at once at the ceiling, whichever cap set it';
  return [{ path: ['app', 'maxThreads'], unit: 'count', value, margin: null, source: 'measured', method }];
}

function notesOn(figures: Figure[], steps: StepFigures[]): string[] {
  const lacks = (path: string): boolean => !figures.some((figure) => pathOf(figure).startsWith(path));
  const loose = figures.filter(({ value, margin }) => value > 0 && (margin ?? 0) > value * LOOSE).map(pathOf);
  const topShare = Math.max(0, ...steps.map((step) => step.busiest?.share ?? 0));
  const topRate = Math.max(...steps.map((step) => step.servedPerSecond));
  const isLight = topShare > 0 && topShare < 0.2 && !steps.some((step) => step.saturated);
  return [
    lacks('app.cpuPerRequest') && 'CPU was not measured. Add probes.prometheus or probes.pids.app.',
    lacks('app.maxThreads') && "No thread limit was read, so the file's or Tomcat's default stands.",
    lacks('redis.') && 'No work in Redis was measured, so any is part of serviceTime. Check probes.redis.',
    lacks('mysql.lockHoldTime') && 'No hot row was measured, so any is part of serviceTime. Check probes.mysql.',
    !lacks('mysql.') && "The order database's ceiling shows only at the limit: set mysql.insertsPerSecond yourself.",
    loose.length > 0 && `Known only within ${formatShare(LOOSE)} or worse: ${loose.join(', ')}. Use longer steps.`,
    isLight &&
      `At ${formatNumber(topRate)} requests/s the busiest resource was ${formatShare(Number(topShare.toFixed(2)))} used, ` +
        'so its ceiling is a long extrapolation. Raise --max.',
  ].filter((note) => note !== false);
}

/** Each ladder is a series of rates with one mix of requests. Undefined when the system kept up at none. */
export function calibrationOf(ladders: LoadStep[][], limits: Limits): Calibration | undefined {
  const keptUp = ladders.flatMap((ladder) => ladder.filter((step) => !isSaturated(step, ladder)));
  if (keptUp.length === 0) return undefined;
  const figures = fitFigures(keptUp, limits);
  figures.push(...hiddenWorkers(ladders[0] ?? [], figures, limits));
  const steps = ladders.flat().map((step) => ({
    usersPerSecond: step.usersPerSecond,
    servedPerSecond: step.servedPerSecond,
    meanMs: step.answers.length > 0 ? meanMs(pooled(step.answers)).value : null,
    concurrency: concurrency(step),
    busiest: busiest(step, limits) ?? null,
    saturated: !keptUp.includes(step),
  }));
  const scaling = fitUsl(
    (ladders[0] ?? []).map((step) => ({ concurrency: concurrency(step), perSecond: step.servedPerSecond })),
  );
  return { system: systemSection(figures), figures, steps, scaling: scaling ?? null, notes: notesOn(figures, steps) };
}
