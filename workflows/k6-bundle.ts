import type { Config } from '../core/config/file.ts';
import { bundleForK6 } from '../runner/drivers/bundle.ts';
import { checkK6CanPlay } from '../runner/drivers/k6/flags.ts';
import type { Load } from '../runner/drivers/generator.ts';
import { temporaryFolder } from '../runner/stack/child.ts';
import { prepareLoad, withJourneys } from './run/load.ts';

export const LANES_PER_PROCESS = 4;

/** A script for a plain `k6 run`, or for that many k6 processes, with the load that it plays. */
export async function k6Bundle(
  config: Config,
  { urls = config.target?.urls ?? [], processes = 1 }: { urls?: string[]; processes?: number } = {},
): Promise<{ script: string; load: Omit<Load, 'env'> }> {
  checkK6CanPlay(config.client);
  const scratch = await temporaryFolder();
  try {
    const load = await prepareLoad(withJourneys(config), urls, scratch.path);
    return { script: await bundleForK6(load, LANES_PER_PROCESS * processes), load };
  } finally {
    await scratch.remove();
  }
}
