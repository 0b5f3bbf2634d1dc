import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import type { ConfigInput } from '../../core/config/file.ts';
import { UsageError } from '../../core/errors.ts';
import { setUp } from '../../core/play/chores.ts';
import type { Job } from '../../core/progress.ts';
import { DATA_FILE, DEFAULT_IMAGE, secretObject, testRunObjects } from '../../runner/drivers/k6/test-run.ts';
import { loadConfig } from '../config.ts';
import { k6Bundle } from '../k6-bundle.ts';
import { pickEnv, withJourneys } from '../run/load.ts';
import { newManifest } from '../run/manifest.ts';
import { choreTransport } from '../run/play.ts';
import { givenUrls } from '../run/target.ts';
import { JobFile, type PendingRun } from './job-folder.ts';

const OWNER_ONLY = { mode: 0o600 };

export interface WriteOptions extends Job {
  overrides: ConfigInput;
  url?: string[] | undefined;
  pods: number;
  claim: string;
  image?: string | undefined;
  outDir: string;
}

/** Runs set-up here, since in the cluster every pod would run it, and writes what kubectl applies. */
export async function writeClusterJob(
  source: string,
  options: WriteOptions,
): Promise<{ name: string; files: string[] }> {
  const { overrides, pods, claim, image = DEFAULT_IMAGE, outDir, progress } = options;
  if (existsSync(join(outDir, JobFile.pending)))
    throw new UsageError(`${outDir} already holds a job. Delete it, or give another --out.`);
  const config = withJourneys(await loadConfig(source, overrides));
  const urls = givenUrls(config, options);
  if (urls.length === 0) throw new UsageError('Pods need a target that they can reach. Give --url.');
  if (config.faults?.length) throw new UsageError('A cluster run cannot play `faults`. Remove that section.');

  const { script, load } = await k6Bundle(config, { urls, processes: pods });
  const { playbook, data } = load;
  const manifest = { ...newManifest(config, load, 'k6'), machine: null };
  const runId = manifest.id;
  const objects = testRunObjects({ runId, script, pods, image, claim, hasData: data !== undefined });
  const env = pickEnv(playbook.envNames, process.env);
  if (playbook.setup.length > 0) progress?.say('Sending the set-up requests');
  const cue = await setUp(playbook, { runId, env, data }, choreTransport(playbook));

  const secret = secretObject(runId, { ...env, STAMPEDE_CUE: JSON.stringify(cue) });
  const pending: PendingRun = {
    source: config.filePath ? resolve(source) : source,
    overrides,
    urls: playbook.urls,
    pods,
    manifest,
  };
  const files = {
    '.gitignore': '*\n',
    [JobFile.testRun]: objects.map((object) => stringify(object, { lineWidth: 0 })).join('---\n'),
    [JobFile.secret]: stringify(secret),
    ...(data && { [DATA_FILE]: JSON.stringify(data) }),
    [JobFile.pending]: JSON.stringify(pending, null, 2),
  };
  const taken = Object.keys(files).find((name) => existsSync(join(outDir, name)));
  if (taken) throw new UsageError(`${join(outDir, taken)} exists. Give an empty folder as --out.`);
  await mkdir(outDir, { recursive: true });
  for (const [name, text] of Object.entries(files)) await writeFile(join(outDir, name), text, OWNER_ONLY);
  return { name: secret.metadata.name, files: Object.keys(files).map((name) => join(outDir, name)) };
}
