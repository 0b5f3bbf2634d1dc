import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Baseline, flawsOf, type GateRun } from '../analysis/regression/gate.ts';
import { runFigures } from '../analysis/regression/metrics.ts';
import { UsageError } from '../core/errors.ts';
import type { Job } from '../core/progress.ts';
import { isRunDirectory } from '../runner/run-directory.ts';
import { readBaselineFile } from './baseline-file.ts';
import { assessSource } from './import.ts';

const MAX_RUNS = 1000;

/** A directory's entries, with run-2 before run-10. */
export function entriesOf(dir: string): string[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return readdirSync(dir)
    .sort(compare)
    .map((name) => join(dir, name));
}

/** A directory of run directories stands for all of them. */
function expand(paths: string[]): string[] {
  const sources = paths.flatMap((path) => {
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found) throw new UsageError(`${path} does not exist. Check the path.`);
    if (!found.isDirectory() || isRunDirectory(path)) return path;
    const runs = entriesOf(path).filter(isRunDirectory);
    if (runs.length > 0) return runs;
    throw new UsageError(`${path} is not a run directory, and holds none. Name the runs or result files one by one.`);
  });
  if (sources.length > MAX_RUNS) throw new UsageError('That is past the limit of 1,000 runs a side. Name fewer.');
  const real = sources.map((path) => (path.startsWith('/dev/') ? path : realpathSync(path)));
  const repeated = sources.find((_, at) => real.indexOf(real[at]!) < at);
  if (repeated) throw new UsageError(`${repeated} is given twice, but one run is one observation. Name it once.`);
  return sources;
}

async function openRun(name: string, job: Job): Promise<GateRun> {
  job.signal?.throwIfAborted();
  job.progress?.update(`Reading ${name}`);
  return { name, assessment: await assessSource(name, { signal: job.signal }) };
}

/** Each path is a run directory, a directory of them, or a file that `import` can read. Each file is one run. */
export async function openRuns(paths: string[], job: Job): Promise<GateRun[]> {
  const runs: GateRun[] = [];
  for (const path of expand(paths)) {
    if (readBaselineFile(path))
      throw new UsageError(`${path} is a baseline, which holds too little to be judged. Give it after --baseline.`);
    runs.push(await openRun(path, job));
  }
  return runs;
}

export function baselineOf(runs: GateRun[]): Baseline {
  return { runs: runs.map(({ assessment }) => runFigures(assessment)), flaws: runs.flatMap(flawsOf) };
}

/** As `openRuns`, and baseline files too. */
export async function openBaseline(paths: string[], job: Job): Promise<Baseline> {
  const parts: Baseline[] = [];
  for (const path of expand(paths)) {
    const file = readBaselineFile(path);
    parts.push(file ? { runs: file.runs, flaws: [] } : baselineOf([await openRun(path, job)]));
  }
  return { runs: parts.flatMap(({ runs }) => runs), flaws: parts.flatMap(({ flaws }) => flaws) };
}
