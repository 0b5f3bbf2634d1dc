import { join } from 'node:path';
import type { ConfigInput } from '../../core/config/file.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';
import type { Stack } from '../../runner/stack/stack.ts';
import { configFrom } from '../../workflows/config.ts';
import { runLoad, type RunResult } from '../../workflows/run.ts';

/** An open loop: users arrive at this rate however slow the service is. */
export async function play(stack: Stack, perSecond: number, seconds: number, input: ConfigInput): Promise<RunResult> {
  const folder = await temporaryFolder();
  const config = configFrom({ traffic: { stages: [{ rate: perSecond, duration: `${seconds}s` }] }, ...input });
  const run = await runLoad(config, { stack, driver: 'node', outDir: join(folder.path, 'run') }).finally(folder.remove);
  for (const { kind, message } of run.findings) {
    if (kind === 'audit') throw new Error(`The audit failed: ${message}`);
    if (kind === 'validity') console.log(`  caveat: ${message}`);
  }
  return run;
}
