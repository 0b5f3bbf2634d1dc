import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parse } from 'yaml';
import { assess } from '../../analysis/assess.ts';
import { UsageError } from '../../core/errors.ts';
import { sumCounts } from '../../core/play/counts.ts';
import { type LaneBatch, parseLaneLine } from '../../core/play/lane-log.ts';
import type { Cue } from '../../core/play/playbook.ts';
import type { Job } from '../../core/progress.ts';
import { Recording } from '../../runner/drivers/k6/recording.ts';
import type { Secret } from '../../runner/drivers/k6/test-run.ts';
import {
  createRunDirectory,
  openRun,
  removeIfUnstarted,
  samplePath,
  writeManifest,
} from '../../runner/run-directory.ts';
import { readTextFile } from '../../runner/text-file.ts';
import { loadConfig } from '../config.ts';
import { k6Bundle, LANES_PER_PROCESS } from '../k6-bundle.ts';
import type { RunResult } from '../run.ts';
import { auditorFor } from '../run/ledgers.ts';
import { withJourneys } from '../run/load.ts';
import { crashChecks } from '../run/manifest.ts';
import { recordAudit, tearDown } from '../run/play.ts';
import { JobFile, type PendingRun } from './job-folder.ts';

const MAX_JOB_FILE_MIB = 50;

function logFiles(paths: string[]): string[] {
  return paths.flatMap((path) => {
    if (!existsSync(path)) throw new UsageError(`There is no ${path}. Name the pods' .log files, or their folder.`);
    if (!statSync(path).isDirectory()) return [path];
    return readdirSync(path).flatMap((name) => (name.endsWith('.log') ? [join(path, name)] : []));
  });
}

/** Converts the pods' logs to sample files. Lines of other runs on the same volume are passed over. */
async function recordLogs(
  files: string[],
  runId: string,
  dir: string,
): Promise<{ recordings: Recording[]; zeroEpochMs: number }> {
  const origins = new Map<number, { file: number; zeroEpochMs: number }>();
  const checkOrigin = ({ lane, zeroEpochMs }: LaneBatch, file: number): void => {
    const first = origins.get(lane) ?? { file, zeroEpochMs };
    origins.set(lane, first);
    if (first.file === file && first.zeroEpochMs === zeroEpochMs) return;
    throw new UsageError(
      `${files[file]} repeats samples of ${files[first.file]}. Collect one play of a job, each file once.`,
    );
  };
  const recordings: Recording[] = [];
  for (const [index, file] of files.entries()) {
    let recording: Recording | undefined;
    for await (const line of createInterface({ input: createReadStream(file) })) {
      const batch = parseLaneLine(line);
      if (batch?.runId !== runId) continue;
      checkOrigin(batch, index);
      (recording ??= new Recording(samplePath(dir, recordings.length))).add(batch);
    }
    recording?.close();
    if (recording) recordings.push(recording);
  }
  return { recordings, zeroEpochMs: Math.min(...[...origins.values()].map((origin) => origin.zeroEpochMs)) };
}

/** Merges the pods' samples into one run, then audits and tears down as a local run does. */
export async function collectClusterJob(
  jobDir: string,
  logs: string[],
  options: Job & { outDir?: string | undefined },
): Promise<RunResult> {
  const readJobFile = (name: string): Promise<string> => readTextFile(join(jobDir, name), MAX_JOB_FILE_MIB);
  const { source, overrides, urls, pods, manifest } = JSON.parse(await readJobFile(JobFile.pending)) as PendingRun;
  const { STAMPEDE_CUE: cueText = '', ...env } = (parse(await readJobFile(JobFile.secret)) as Secret).stringData;
  const config = withJourneys(await loadConfig(source, overrides));
  const { load } = await k6Bundle(config, { urls });
  const cue = JSON.parse(cueText) as Cue;
  const surroundings = { ...cue, env, data: load.data };
  const auditor = auditorFor(config, urls[0]!, surroundings);
  const files = logFiles(logs);

  const dir = createRunDirectory(options.outDir);
  try {
    const { recordings, zeroEpochMs } = await recordLogs(files, manifest.id, dir);
    if (recordings.length > 0) surroundings.zeroEpochMs = zeroEpochMs;
    const finishedPods = recordings.reduce(
      (sum, { endedLanes }) => sum + Math.floor(endedLanes.size / LANES_PER_PROCESS),
      0,
    );
    writeManifest(dir, {
      ...manifest,
      state: 'complete',
      startedAt: new Date(surroundings.zeroEpochMs).toISOString(),
      generators: Array.from({ length: pods }, (_, pod) => ({
        finished: pod < finishedPods,
        cpuSeconds: null,
        peakMemoryMiB: null,
      })),
      checks: crashChecks(sumCounts(recordings.map(({ sink }) => sink.counts)).crashes),
    });
  } finally {
    removeIfUnstarted(dir);
  }
  if (auditor) await recordAudit(dir, auditor, options);
  await tearDown(load.playbook, surroundings, options);
  return { ...assess(openRun(dir)), dir };
}
