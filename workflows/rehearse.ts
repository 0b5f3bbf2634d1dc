// The main job: calibrate, predict, load, audit and size.
import type { Calibration } from '../capacity/fit/calibration.ts';
import { modelOf } from '../capacity/model.ts';
import { peakOf } from '../capacity/peak.ts';
import { type Plan, plan } from '../capacity/plan.ts';
import { simulate, type Simulation } from '../capacity/simulate.ts';
import type { Config } from '../core/config/file.ts';
import { validate } from '../core/config/parse.ts';
import { systemSchema } from '../core/config/system.ts';
import { formatCount } from '../core/format.ts';
import { scaleStages } from '../core/schedule.ts';
import { chooseDriver } from '../runner/drivers/choose.ts';
import { checkOutDirectory } from '../runner/run-directory.ts';
import { temporaryFolder } from '../runner/stack/child.ts';
import { calibrate } from './calibrate.ts';
import { runLoad, type RunOptions, type RunResult, withTarget } from './run.ts';
import { withJourneys } from './run/load.ts';

const DEFAULT_REQUESTS_PER_SECOND = 10_000;
/** Short, so that the whole rehearsal takes about a minute. */
const CALIBRATION = { steps: 4, stepMs: 2000 };

export interface RehearseOptions extends RunOptions {
  /** The peak to size for. */
  requestsPerSecond?: number | undefined;
}

export interface Rehearsal {
  calibration: Calibration;
  /** Made from the calibration, before the run. */
  prediction: Simulation;
  run: RunResult;
  /** The same sale at the peak to size for. */
  sizing: Config;
  plan: Plan;
}

/** Scales the users until their requests peak at the given rate. */
function atPeak(config: Config, requestsPerSecond: number): Config {
  const { traffic } = config;
  if (!traffic) return config;
  const scaledBy = (factor: number): Config => ({
    ...config,
    traffic: { ...traffic, stages: scaleStages(traffic.stages, factor) },
  });
  const peakAt = (factor: number): number => peakOf(modelOf(scaledBy(factor))).requestsPerSecond;
  // The mix of requests depends a little on the size of the crowd, so the first guess is corrected once.
  const guess = requestsPerSecond / peakAt(1);
  return scaledBy((guess * requestsPerSecond) / peakAt(guess));
}

export async function rehearse(given: Config, options: RehearseOptions = {}): Promise<Rehearsal> {
  const { progress, requestsPerSecond = DEFAULT_REQUESTS_PER_SECOND } = options;
  const config = withJourneys(given);
  checkOutDirectory(options.outDir);
  const driver = (await chooseDriver(options.driver, config.client, options)).name;

  const { measured, ...results } = await withTarget(config, options, async (stack) => {
    const trials = await temporaryFolder();
    const calibrating = calibrate(config, { ...options, ...CALIBRATION, driver, stack, outDir: trials.path });
    const calibration = await calibrating.finally(trials.remove);
    const measured = { ...config, system: validate(systemSchema, calibration.system) };
    const prediction = simulate(measured);
    return { measured, calibration, prediction, run: await runLoad(config, { ...options, driver, stack }) };
  });

  progress?.say(`Sizing for ${formatCount(requestsPerSecond)} requests/s`);
  const sizing = atPeak({ ...measured, demand: undefined }, requestsPerSecond);
  return { ...results, sizing, plan: plan(sizing) };
}
