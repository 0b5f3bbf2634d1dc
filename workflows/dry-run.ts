import { statfs } from 'node:fs/promises';
import { type DryRun, previewLoad, type ScenarioEntry } from '../analysis/preview.ts';
import type { Config } from '../core/config/file.ts';
import { scheduleDurationMs } from '../core/schedule.ts';
import { chooseDriver } from '../runner/drivers/choose.ts';
import { machineLimits } from '../runner/programs/limits.ts';
import { temporaryFolder } from '../runner/stack/child.ts';
import { CATALOGUE } from '../scenarios/catalogue.ts';
import { configFrom } from './config.ts';
import type { RunOptions } from './run.ts';
import { prepareLoad, withJourneys } from './run/load.ts';
import { scenarioName } from './run/manifest.ts';
import { defaultGenerators } from './run/play.ts';
import { givenUrls } from './run/target.ts';

/** A sample, its claim and its share of the user's record. */
const BYTES_PER_REQUEST = 90;

export function listScenarios(): ScenarioEntry[] {
  return Object.entries(CATALOGUE).map(([name, { description, peakPerSecond, stock }]) => {
    const durationMs = scheduleDurationMs(configFrom({ scenario: name }).traffic?.stages ?? []);
    return { name, description, peakPerSecond, stock, durationMs };
  });
}

/** Checks the file as a run would, and works out what the load needs. Nothing is started or sent. */
export async function dryRun(given: Config, options: RunOptions): Promise<DryRun> {
  const config = withJourneys(given);
  const driver = await chooseDriver(options.driver, config.client, {});
  const scratch = await temporaryFolder();
  const { playbook } = await prepareLoad(config, givenUrls(config, options), scratch.path).finally(scratch.remove);
  const preview = previewLoad(playbook);
  const generators = options.generators ?? defaultGenerators(driver.name, playbook);
  const limits = await machineLimits();
  const limit = (name: RegExp): number | null => limits.find((each) => name.test(each.name))?.value ?? null;
  const { bavail, bsize } = await statfs('.');
  const needs = [
    {
      name: 'Open files for each generator, if the target stalls',
      needed: Math.ceil(preview.sockets / generators),
      available: limit(/open files/i),
      remedy: 'Raise `ulimit -n`, add --generators, or shorten client.timeout',
    },
    {
      name: 'Local ports for each URL, if the target stalls',
      needed: Math.ceil(preview.ports / Math.max(1, playbook.urls.length)),
      available: limit(/ports/i),
      remedy: 'Widen net.ipv4.ip_local_port_range, give more URLs, or use more machines',
    },
    {
      name: 'MiB of disk for the samples',
      needed: Math.ceil((preview.users * preview.requestsPerUser * BYTES_PER_REQUEST) / 2 ** 20),
      available: Math.floor((bavail * bsize) / 2 ** 20),
      remedy: 'Give an --out on a larger disk',
    },
  ];
  return {
    ...preview,
    name: scenarioName(config),
    targets: playbook.urls,
    driver: driver.description,
    generators,
    needs,
  };
}
