import { existsSync, rmSync, statSync } from 'node:fs';
import { assess } from '../analysis/assess.ts';
import { Tally } from '../analysis/tally.ts';
import type { Assessment, Manifest } from '../core/evidence.ts';
import { formatCount } from '../core/format.ts';
import type { Sink } from '../core/sample.ts';
import { type ReadOptions, readResults } from '../importers/results.ts';
import { runReport } from '../reports/run.ts';
import { createRunDirectory, openRun, samplePath, SampleWriter, writeManifest } from '../runner/run-directory.ts';
import { writeReport } from './report.ts';

const PROGRESS_EVERY_SAMPLES = 250_000;

export interface ImportOptions extends ReadOptions {
  outDir?: string | undefined;
}

function assessTallied(manifest: Manifest, tally: Tally): Assessment {
  return assess({ manifest, replay() {}, signals: [], events: [], ledgers: null }, tally);
}

/** Reads other tools' files, which are parts of one run, into a run directory with its report. */
export async function importRun(
  files: string[],
  options: ImportOptions = {},
): Promise<Assessment & { dir: string; reportPath: string }> {
  const existed = options.outDir !== undefined && existsSync(options.outDir);
  const dir = createRunDirectory(options.outDir);
  const writer = new SampleWriter(samplePath(dir));
  const tally = new Tally();
  let samples = 0;
  const sink: Sink = {
    sample(sample) {
      writer.sample(sample);
      tally.sample(sample);
      if (++samples % PROGRESS_EVERY_SAMPLES === 0) options.progress?.update(`${formatCount(samples)} requests read`);
    },
    userEnd() {},
  };

  let manifest: Manifest;
  try {
    manifest = await readResults(files, sink, options);
  } catch (error) {
    rmSync(existed ? samplePath(dir) : dir, { recursive: true });
    throw error;
  } finally {
    writer.close();
  }
  writeManifest(dir, manifest);
  const assessment = assessTallied(manifest, tally);
  return { ...assessment, dir, reportPath: await writeReport(dir, runReport(assessment)) };
}

/** Judges a run directory, or a file that `import` can read. It writes nothing. */
export async function assessSource(path: string, options: ReadOptions = {}): Promise<Assessment> {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return assess(openRun(path));
  const tally = new Tally();
  return assessTallied(await readResults([path], tally, options), tally);
}
