import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { observe } from '../../capacity/fit/breakpoint.ts';
import { busiest, loadStepOf } from '../../capacity/fit/load-step.ts';
import { DEFAULT_PRECISION, searchRate } from '../../capacity/fit/rate-search.ts';
import type { Resource } from '../../capacity/resources.ts';
import { type Simulation, simulate } from '../../capacity/simulate.ts';
import { openRun } from '../../runner/run-directory.ts';
import { findBreakpoint } from '../../workflows/breakpoint.ts';
import { calibrate } from '../../workflows/calibrate.ts';
import { configFrom } from '../../workflows/config.ts';
import { CALIBRATED_CASES, type CalibratedCase, pin } from './calibrated-cases.ts';
import type { Calibrated } from './measurements.ts';

const STEP_MS = 3000;
const TRIAL_MS = 4000;
const MAX_RATE = 3000;

/** The search that `breakpoint` makes, in the simulator. */
export async function predictLimit({
  config,
  system,
}: Pick<Calibrated, 'config' | 'system'>): Promise<{ passRate: number | null; bottleneck: Resource | null }> {
  const play = (rate: number, ms: number): Simulation =>
    simulate(configFrom({ ...config, system, traffic: { stages: [{ rate, duration: `${ms}ms` }] } }));
  const { passRate } = await searchRate({
    fromRate: 100,
    maxRate: 10 * MAX_RATE,
    durationMs: TRIAL_MS,
    precision: DEFAULT_PRECISION / 3,
    play: async (rate, ms) => observe(play(rate, ms)),
  });
  return { passRate, bottleneck: play(passRate ?? 1, TRIAL_MS).bottleneck };
}

export async function measureCalibrated(name: string, folder: string): Promise<Calibrated> {
  const { config, withSystem } = CALIBRATED_CASES[name] as CalibratedCase;
  const allCores = `0-${availableParallelism() - 1}`;
  await pin(process.pid, 0);
  return withSystem(async (addresses) => {
    const file = configFrom({ ...config, ...addresses });
    const options = { driver: 'node' as const, progress: { say: console.error, update() {} } };
    const calibration = await calibrate(file, {
      ...options,
      stepMs: STEP_MS,
      maxRate: MAX_RATE,
      outDir: join(folder, `${name}-calibration`),
    });
    const system = { ...calibration.system, name };
    const calibratedUpTo = Math.max(...calibration.steps.map((step) => step.usersPerSecond));
    console.error(JSON.stringify(system), await predictLimit({ config, system }));

    const { passRate, failRate, trials, dir } = await findBreakpoint(file, {
      ...options,
      fromRate: calibratedUpTo,
      durationMs: TRIAL_MS,
      outDir: join(folder, `${name}-breakpoint`),
    });
    const index = trials.findLastIndex((trial) => trial.rate === failRate);
    const failed = trials[index];
    // The first run directory is the light one that comes before the trials.
    const step = failed && loadStepOf(openRun(join(dir, `trial-${index + 2}`)), failed.rate, failed.durationMs);
    const use = step && busiest(step, { servers: 1, cores: 1 });
    return { name, config, system, calibratedUpTo, passRate, failRate, busiest: use ?? null };
  }).finally(() => pin(process.pid, allCores));
}
