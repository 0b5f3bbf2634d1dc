import { join } from 'node:path';
import type { ConfigInput } from '../../core/config/file.ts';
import type { Sink } from '../../core/sample.ts';
import { openRun } from '../../runner/run-directory.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';
import type { Stack } from '../../runner/stack/stack.ts';
import { configFrom } from '../../workflows/config.ts';
import { runLoad, type RunResult } from '../../workflows/run.ts';

/** An open loop: users arrive at this rate however slow the service is. */
export async function play(
  stack: Stack,
  perSecond: number,
  seconds: number,
  input: ConfigInput,
  sink?: Sink,
): Promise<RunResult> {
  const folder = await temporaryFolder();
  const config = configFrom({ traffic: { stages: [{ rate: perSecond, duration: `${seconds}s` }] }, ...input });
  try {
    const run = await runLoad(config, { stack, driver: 'node', outDir: join(folder.path, 'run') });
    for (const { kind, message } of run.findings) {
      if (kind === 'audit') throw new Error(`The audit failed: ${message}`);
      if (kind === 'validity') console.log(`  caveat: ${message}`);
    }
    if (sink) openRun(run.dir).replay(sink);
    return run;
  } finally {
    await folder.remove();
  }
}
