import { commonestOutcome } from '../capacity/fit/breakpoint.ts';
import { type Calibration, calibrationOf } from '../capacity/fit/calibration.ts';
import { isSaturated, nextRate, warmUpRate } from '../capacity/fit/ladder.ts';
import { type Limits, type LoadStep, loadStepOf } from '../capacity/fit/load-step.ts';
import { MIN_USL_POINTS } from '../capacity/fit/usl.ts';
import type { Config } from '../core/config/file.ts';
import type { SystemInput } from '../core/config/system.ts';
import { UsageError } from '../core/errors.ts';
import { describeMachine } from '../core/evidence.ts';
import { formatMs, formatNumber } from '../core/format.ts';
import { Outcome } from '../core/sample.ts';
import { peakPerSecond } from '../core/schedule.ts';
import { allowedCores } from '../runner/probes/processes.ts';
import { openRun } from '../runner/run-directory.ts';
import { probesFor, type RunOptions, type RunResult } from './run.ts';
import { isForReferenceService, withJourneys } from './run/load.ts';
import { givenUrls } from './run/target.ts';
import { type Changes, type SteadyLoad, withSteadyLoad } from './steady-load.ts';

const DEFAULTS = { steps: MIN_USL_POINTS, stepMs: 5000, maxRate: 1000 };
/** One Node process: a single core for JavaScript, and no cap on requests or sockets unless its `caps` set one. */
const REFERENCE_PROCESS = { cores: 1, maxThreads: 100_000, maxConnections: 100_000 };
const ENDLESS_STOCK = 10_000_000;

export interface CalibrateOptions extends RunOptions {
  /** Rates to play, after a warm-up. The reference service gets them twice: selling, and sold out. */
  steps?: number | undefined;
  stepMs?: number | undefined;
  /** New users per second that are never exceeded. By default the peak of the file's traffic. */
  maxRate?: number | undefined;
}

export interface CalibrationRun extends Calibration {
  dir: string;
  /** True when Stampede started the system that it measured. */
  isReference: boolean;
}

function limitsOf(config: Config, { stack }: SteadyLoad, options: RunOptions): Limits {
  if (stack) return { servers: stack.serviceUrls.length, ...REFERENCE_PROCESS };
  const { pids, prometheusUrls = [] } = probesFor(config, undefined);
  const appPids = (typeof pids === 'object' ? pids.app : undefined) ?? [];
  const servers = Math.max(givenUrls(config, options).length, prometheusUrls.length, appPids.length);
  if (isForReferenceService(config)) return { servers, ...REFERENCE_PROCESS };
  // Servers on one machine share its cores.
  const cores = new Set(appPids.flatMap((pid) => allowedCores(Number(pid)) ?? [])).size / servers;
  return { servers, cores: cores || undefined };
}

/** Winners and losers cost very different amounts. Only the reference service's stock is ours to set. */
function mixesOf(config: Config): [label: string, Changes][] {
  if (!isForReferenceService(config)) return [['', {}]];
  // With nobody thinking, a step is over when its arrivals are.
  const journeys = (withJourneys(config).journeys ?? []).map((journey) => ({
    ...journey,
    steps: journey.steps.map((step) => ({ ...step, think: undefined })),
  }));
  if (!journeys.some(({ steps }) => steps.some((step) => step.outcomes?.[Outcome.won]))) return [['', { journeys }]];
  return [
    [', selling', { journeys, stock: ENDLESS_STOCK }],
    [', sold out', { journeys, stock: 1 }],
  ];
}

function unusable(run: RunResult): UsageError {
  return new UsageError(
    'The target did not keep up even at the lowest rate, so nothing could be measured. Most steps ended in ' +
      `${commonestOutcome(run)}. Check the file with \`stampede run\`, or lower --max.`,
  );
}

/** Only a stack that Stampede started is known to be on this machine. */
function originOf({ manifest: { system, machine } }: RunResult, { stack }: SteadyLoad): SystemInput {
  return { name: system, ...(stack && machine && { machine: describeMachine(machine) }) };
}

/** Steps load through a running system, well under its limit, and fits the costs that the model needs. */
export async function calibrate(config: Config, options: CalibrateOptions = {}): Promise<CalibrationRun> {
  const { steps = DEFAULTS.steps, stepMs = DEFAULTS.stepMs, progress } = options;
  const { maxRate = peakPerSecond(config.traffic?.stages ?? []) || DEFAULTS.maxRate } = options;
  return withSteadyLoad(config, { ...options, audit: false }, async (load) => {
    const limits = limitsOf(config, load, options);
    const mixes = mixesOf(config);
    let { seed } = config;
    // The hot row's estimate needs Poisson arrivals, and each step needs users of its own.
    const play = async (rate: number, changes?: Changes): Promise<{ run: RunResult; step: LoadStep }> => {
      const run = await load.play(rate, stepMs, { ...changes, arrivals: 'poisson', seed: seed++ });
      return { run, step: loadStepOf(openRun(run.dir), rate, stepMs) };
    };

    progress?.say('Calibrating: warming up');
    const warmUp = await play(warmUpRate(steps, maxRate), mixes[0]?.[1]);
    if (warmUp.run.summary.servedShare === 0) throw unusable(warmUp.run);
    if (warmUp.run.verdict === 'fail') await load.drain();

    const ladders: LoadStep[][] = [];
    const problems = new Set<string>();
    for (const [label, changes] of mixes) {
      const ladder: LoadStep[] = [];
      for (let rate; (rate = nextRate(warmUp.step, ladder, steps, maxRate, limits));) {
        const { run, step } = await play(rate, changes);
        ladder.push(step);
        for (const { kind, message } of run.findings) if (kind === 'validity') problems.add(message);
        progress?.say(`Calibrating: ${formatNumber(rate)} users/s${label}, p50 ${formatMs(run.summary.latencyMs.p50)}`);
        if (isSaturated(step, ladder)) await load.drain();
      }
      ladders.push(ladder);
    }
    const calibration = calibrationOf(ladders, limits);
    if (!calibration) throw unusable(warmUp.run);
    const system = { ...originOf(warmUp.run, load), ...calibration.system };
    return {
      ...calibration,
      system,
      notes: [...problems, ...calibration.notes],
      dir: load.dir,
      isReference: load.stack !== undefined,
    };
  });
}
