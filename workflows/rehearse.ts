// The main job: calibrate, predict, load, audit and size.
import { modelOf } from '../capacity/model.ts';
import { peakOf } from '../capacity/peak.ts';
import type { Config } from '../core/config/file.ts';
import { formatCount } from '../core/format.ts';
import { peakPerSecond, scaleStages } from '../core/schedule.ts';
import type { Rehearsal } from '../reports/rehearsal.ts';
import { chooseDriver } from '../runner/drivers/choose.ts';
import { checkOutDirectory } from '../runner/run-directory.ts';
import { temporaryFolder } from '../runner/stack/child.ts';
import { calibrate } from './calibrate.ts';
import { calibratedSystem } from './calibrate/save.ts';
import { makePlan } from './plan.ts';
import { runLoad, type RunOptions, withTarget } from './run.ts';
import { withJourneys } from './run/load.ts';
import { predict } from './simulate.ts';

const DEFAULT_REQUESTS_PER_SECOND = 10_000;
const MAX_REFINEMENTS = 20;
const PEAK_TOLERANCE_SHARE = 0.002;
/** Short, so that the whole rehearsal takes about a minute. */
const CALIBRATION = { steps: 4, stepMs: 2000 };
/** What any driver can send from a small machine. */
const MAX_CALIBRATION_REQUESTS_PER_SECOND = 4000;

export interface RehearseOptions extends RunOptions {
  /** The peak to size for. */
  requestsPerSecond?: number | undefined;
}

/** Scales the users until their requests peak at the given rate. */
function atPeak(config: Config, requestsPerSecond: number): Config {
  const { traffic } = config;
  if (!traffic) return config;
  const scaledBy = (factor: number): Config => ({
    ...config,
    traffic: { ...traffic, stages: scaleStages(traffic.stages, factor) },
  });
  // The mix of requests shifts a little with the size of the crowd, so the factor is refined.
  let best = { factor: 0, peak: 0 };
  for (let factor = 1, round = 0; round < MAX_REFINEMENTS && requestsPerSecond - best.peak >= 0.5; round++) {
    const peak = peakOf(modelOf(scaledBy(factor))).requestsPerSecond;
    // Never above, where one request more would round up to another server.
    if (peak <= requestsPerSecond && peak > best.peak) best = { factor, peak };
    factor *= (requestsPerSecond - 0.25) / peak;
  }
  return scaledBy(best.factor);
}

/** Requests per user are sampled, so scaling can stop a request or two short of the peak that was asked for. */
export function statedPeak(reachedPerSecond: number, askedPerSecond: number): number {
  return Math.abs(reachedPerSecond / askedPerSecond - 1) <= PEAK_TOLERANCE_SHARE ? askedPerSecond : reachedPerSecond;
}

/** A request's cost changes with load, so a stack of our own is calibrated towards the peak that it is sized for. */
function ownMaxRate(config: Config, requestsPerSecond: number): number {
  const sized = atPeak(config, Math.min(requestsPerSecond, MAX_CALIBRATION_REQUESTS_PER_SECOND));
  return Math.max(...[config, sized].map(({ traffic }) => peakPerSecond(traffic?.stages ?? [])));
}

export async function rehearse(given: Config, options: RehearseOptions = {}): Promise<Rehearsal> {
  const { progress, requestsPerSecond = DEFAULT_REQUESTS_PER_SECOND } = options;
  const config = withJourneys(given);
  checkOutDirectory(options.outDir);
  const driver = (await chooseDriver(options.driver, config.client, options)).name;

  const { measured, ...results } = await withTarget(config, options, async (stack) => {
    const trials = await temporaryFolder();
    const isAllOurs = stack && !options.redisUrl && !options.mysqlUrl;
    const maxRate = isAllOurs ? ownMaxRate(config, requestsPerSecond) : undefined;
    const calibrating = calibrate(config, { ...options, ...CALIBRATION, maxRate, driver, stack, outDir: trials.path });
    const calibration = await calibrating.finally(trials.remove);
    const measured = { ...config, system: await calibratedSystem(calibration, config) };
    const prediction = await predict(measured, options);
    return { measured, calibration, prediction, run: await runLoad(config, { ...options, driver, stack }) };
  });

  progress?.say(`Sizing for ${formatCount(requestsPerSecond)} requests/s`);
  // With no signal, so that a run that was interrupted still gets its report.
  const { plan, config: sizing } = await makePlan(atPeak({ ...measured, demand: undefined }, requestsPerSecond), {
    progress,
  });
  plan.peak.requestsPerSecond = statedPeak(plan.peak.requestsPerSecond, requestsPerSecond);
  const { verdict } = results.run;
  return { ...results, sizing, plan, verdict: verdict === 'pass' && !plan.recommended ? 'fail' : verdict };
}
