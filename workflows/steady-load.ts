// Many short runs at steady rates against one start of the target: the trials of `breakpoint` and `calibrate`.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../core/config/file.ts';
import { messageOf, UsageError } from '../core/errors.ts';
import { formatMs } from '../core/format.ts';
import { steadyStage, type Traffic } from '../core/schedule.ts';
import { chooseDriver } from '../runner/drivers/choose.ts';
import { createRunDirectory } from '../runner/run-directory.ts';
import type { Stack } from '../runner/stack/stack.ts';
import { referenceSales } from '../scenarios/sale.ts';
import { runLoad, type RunOptions, type RunResult, withTarget } from './run.ts';
import { withJourneys } from './run/load.ts';

const DRAIN = { usersPerSecond: 20, durationMs: 250, pauseMs: 500, limitMs: 120_000 };
/** While each look is this much faster than the last, the system is still catching up. */
const RECOVERING = 0.8;

/** Sections that replace the file's. */
export type Changes = Partial<Config & Pick<Traffic, 'arrivals'>>;

export interface SteadyLoad {
  /** Holds a run directory for each trial. */
  dir: string;
  stack: Stack | undefined;
  /** The file's set-up runs before it, and its teardown after. */
  play(usersPerSecond: number, durationMs: number, changes?: Changes): Promise<RunResult>;
  /** Waits for a server that is still working for users who have left. */
  drain(): Promise<void>;
}

/** A trial has no opening and no faults: each of its seconds should be like every other. */
function timeless(given: Config): Config {
  const config = { ...withJourneys(given), faults: undefined };
  delete config.opensAtMs;
  const setup = config.setup.map((chore) => {
    if (referenceSales([chore]).length === 0) return chore;
    return { ...chore, json: { stock: (chore.json as { stock: number | string }).stock } };
  });
  return { ...config, setup };
}

async function untilDrained(look: () => Promise<RunResult>, { signal }: RunOptions): Promise<void> {
  let earlierMs = Infinity;
  let problem = 'its answers were still slow or missing';
  for (const deadline = Date.now() + DRAIN.limitMs; Date.now() < deadline;) {
    try {
      const { verdict, summary } = await look();
      const slowestMs = summary.errors === 0 ? (summary.latencyMs.max ?? Infinity) : Infinity;
      if (slowestMs < Infinity && (verdict === 'pass' || slowestMs > earlierMs * RECOVERING)) return;
      earlierMs = slowestMs;
    } catch (error) {
      // The set-up waits in the same queue as everything else.
      problem = messageOf(error);
    }
    await sleep(DRAIN.pauseMs, undefined, { signal });
  }
  throw new UsageError(`The target had not recovered ${formatMs(DRAIN.limitMs)} after an overload: ${problem}`);
}

export async function withSteadyLoad<T>(
  given: Config,
  options: RunOptions,
  use: (load: SteadyLoad) => Promise<T>,
): Promise<T> {
  const { progress, signal } = options;
  const config = timeless(given);
  const driver = (await chooseDriver(options.driver, config.client, options)).name;
  return withTarget(config, options, async (stack) => {
    const dir = createRunDirectory(options.outDir);
    // A line for each trial says enough, so a run's own remarks only pass by.
    const quiet = progress && { say: (line: string) => progress.update(line), update: () => {} };
    const run = async (name: string, rate: number, ms: number, changes: Changes = {}): Promise<RunResult> => {
      const { arrivals = config.traffic?.arrivals ?? 'poisson', ...sections } = changes;
      const trial = { ...config, ...sections, traffic: { arrivals, stages: [steadyStage(rate, ms)] } };
      const result = await runLoad(trial, { ...options, driver, stack, outDir: join(dir, name), progress: quiet });
      signal?.throwIfAborted();
      return result;
    };
    const lightly: Changes = { probes: undefined, audit: undefined, arrivals: 'even' };
    const look = (): Promise<RunResult> =>
      run('drain', DRAIN.usersPerSecond, DRAIN.durationMs, lightly).finally(() =>
        rm(join(dir, 'drain'), { recursive: true, force: true }),
      );
    let trials = 0;
    return use({
      dir,
      stack,
      play: (rate, ms, changes) => run(`trial-${++trials}`, rate, ms, changes),
      drain: () => untilDrained(look, options),
    });
  });
}
