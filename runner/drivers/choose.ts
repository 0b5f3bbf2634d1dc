import type { Client } from '../../core/config/traffic.ts';
import { UsageError } from '../../core/errors.ts';
import type { Job } from '../../core/progress.ts';
import { findK6 } from '../programs/find.ts';
import type { Driver } from './generator.ts';
import { checkK6CanPlay, NO_KEEP_ALIVE } from './k6/flags.ts';
import { nodeDriver } from './node/driver.ts';

/** k6 where a native one is found and can play the load. An emulated one is used only when asked for. */
export async function chooseDriver(asked: Driver['name'] | undefined, client: Client, job: Job): Promise<Driver> {
  if (asked === 'node') return nodeDriver;
  if (asked === 'k6') checkK6CanPlay(client);
  const k6 = await findK6();
  if (asked === 'k6' && !k6) throw new UsageError('k6 was not found. Run `stampede doctor`, or use --driver node.');
  if (k6 && (asked === 'k6' || (k6.native && client.connection !== 'keep-alive'))) {
    const { k6Driver } = await import('./k6/driver.ts');
    return k6Driver(k6);
  }
  job.progress?.say(`Using the Node driver: ${k6?.native ? NO_KEEP_ALIVE : 'no native k6 was found'}.`);
  return nodeDriver;
}
