import { join } from 'node:path';
import { assess } from '../analysis/assess.ts';
import type { Config } from '../core/config/file.ts';
import type { Assessment } from '../core/evidence.ts';
import { chooseDriver } from '../runner/drivers/choose.ts';
import type { Driver } from '../runner/drivers/generator.ts';
import { createRunDirectory, openRun } from '../runner/run-directory.ts';
import { temporaryFolder } from '../runner/stack/child.ts';
import { ADMIN_TOKEN_VARIABLE } from '../scenarios/sale.ts';
import { pickEnv, prepareLoad, withJourneys } from './run/load.ts';
import { playRun } from './run/play.ts';
import { givenUrls, type TargetOptions, withTarget } from './run/target.ts';

export { probesFor, withTarget } from './run/target.ts';

export interface RunOptions extends TargetOptions {
  driver?: Driver['name'] | undefined;
  /** Load-generating processes. */
  generators?: number | undefined;
  outDir?: string | undefined;
  /** False skips the stock audit and its wait, for runs that only measure. */
  audit?: boolean | undefined;
}

export type RunResult = Assessment & { dir: string };

/** One load test into a run directory, assessed. It writes no report. */
export async function runLoad(given: Config, options: RunOptions = {}): Promise<RunResult> {
  const { generators, outDir, audit = true, progress, signal } = options;
  const config = withJourneys(given);
  const driver = await chooseDriver(options.driver, config.client, options);
  const scratch = await temporaryFolder();
  try {
    // Before the stack starts, so that a mistake in the file is reported at once.
    const prepared = await prepareLoad(config, options.stack ? [] : givenUrls(config, options), scratch.path);
    const dir = await withTarget(config, options, (stack) => {
      const playbook = { ...prepared.playbook, ...(stack && { urls: stack.urls }) };
      const env = pickEnv(playbook.envNames, {
        ...process.env,
        ...(stack && { [ADMIN_TOKEN_VARIABLE]: stack.adminToken }),
      });
      const load = { ...prepared, playbook, env };
      return playRun({
        config,
        load,
        driver,
        stack,
        generators,
        outDir,
        audit,
        scratch: scratch.path,
        progress,
        signal,
      });
    });
    return { ...assess(openRun(dir)), dir };
  } finally {
    await scratch.remove();
  }
}

/** A set of runs in OUT/run-1, OUT/run-2 and on, against one start of the target. Set-up runs before each. */
export async function repeatLoad(
  config: Config,
  times: number,
  options: RunOptions,
): Promise<{ dir: string; runs: RunResult[] }> {
  const driver = (await chooseDriver(options.driver, config.client, options)).name;
  return withTarget(config, options, async (stack) => {
    const dir = createRunDirectory(options.outDir);
    const runs: RunResult[] = [];
    while (runs.length < times && !options.signal?.aborted) {
      options.progress?.say(`Run ${runs.length + 1} of ${times}`);
      runs.push(await runLoad(config, { ...options, driver, stack, outDir: join(dir, `run-${runs.length + 1}`) }));
    }
    return { dir, runs };
  });
}
