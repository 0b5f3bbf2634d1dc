import { existsSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { checkAlike } from '../analysis/regression/regression.ts';
import { findTrend, type Trend, type TrendPoint } from '../analysis/regression/trend.ts';
import type { Config } from '../core/config/file.ts';
import { ENOUGH_RUNS, gateSchema, MIN_RUNS } from '../core/config/gate.ts';
import { UsageError } from '../core/errors.ts';
import type { Job } from '../core/progress.ts';
import { trendReport } from '../reports/trend.ts';
import { createRunDirectory, isRunDirectory } from '../runner/run-directory.ts';
import { BASELINE_FORMAT, type BaselineFile, readBaselineFile } from './baseline-file.ts';
import { entriesOf, openBaseline } from './gate-sources.ts';
import { writeReport } from './report.ts';

const MAX_HISTORY = 1000;

export interface SaveOptions extends Job {
  /** What the trend chart calls it, such as a commit. Default: the file's name. */
  label?: string | undefined;
  /** Replace a baseline that is already there. */
  force?: boolean | undefined;
}

export interface TrendOptions extends Job {
  outDir?: string | undefined;
  /** For its `gate.minEffect`. */
  config?: Config | undefined;
}

async function soundRuns(sources: string[], job: Job): Promise<BaselineFile['runs']> {
  const { runs, flaws } = await openBaseline(sources, job);
  if (flaws.length > 0) throw new UsageError(`A baseline needs sound runs. Leave out or repeat:\n${flaws.join('\n')}`);
  const [difference] = checkAlike(runs);
  if (difference) throw new UsageError(difference.message);
  return runs;
}

export async function saveBaseline(sources: string[], path: string, options: SaveOptions = {}): Promise<BaselineFile> {
  if (existsSync(path) && !options.force)
    throw new UsageError(`${path} already exists. Add --force to replace it, or give another --out.`);
  if (existsSync(path) && !readBaselineFile(path))
    throw new UsageError(`${path} is not a baseline, so it is left as it is. Give another --out.`);
  const runs = await soundRuns(sources, options);
  if (runs.length < MIN_RUNS)
    options.progress?.say(
      `A gate needs at least ${MIN_RUNS} baseline runs, and about ${ENOUGH_RUNS} to catch a change of 10%.`,
    );
  const label = options.label ?? basename(path, '.json');
  const file: BaselineFile = { stampedeBaseline: BASELINE_FORMAT, label, savedAt: new Date().toISOString(), runs };
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, `${JSON.stringify(file, null, 2)}\n`);
  return file;
}

/** A directory of baseline files stands for all of them. Anything else is one point, as `--baseline` reads it. */
async function readHistory(sources: string[], job: Job): Promise<TrendPoint[]> {
  const paths = sources.flatMap((path) => {
    const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory() && !isRunDirectory(path);
    const files = isFolder ? entriesOf(path).filter(readBaselineFile) : [];
    return files.length > 0 ? files : path;
  });
  if (paths.length > MAX_HISTORY) throw new UsageError('That is past the limit of 1,000 baselines. Name the latest.');
  const points: (TrendPoint & { timeMs: number })[] = [];
  for (const path of paths) {
    const file = readBaselineFile(path);
    const runs = file?.runs ?? (await soundRuns([path], job));
    points.push({
      label: file?.label ?? basename(path),
      runs,
      timeMs: Date.parse(runs[0]?.startedAt ?? file?.savedAt ?? ''),
    });
  }
  const isDated = points.every(({ timeMs }) => !Number.isNaN(timeMs));
  return isDated ? points.sort((a, b) => a.timeMs - b.timeMs) : points;
}

/** Charts a history of baselines, and marks where each lasting change began. */
export async function baselineTrend(
  sources: string[],
  options: TrendOptions = {},
): Promise<Trend & { reportPath: string }> {
  const { minEffect } = options.config?.gate ?? gateSchema.parse({});
  const trend = findTrend(await readHistory(sources, options), minEffect);
  return { ...trend, reportPath: await writeReport(createRunDirectory(options.outDir), trendReport(trend)) };
}

/** What `--json` prints. */
export function trendData({ points, breaks, metrics }: Trend): object {
  const labels = points.map(({ label }) => label);
  return {
    baselines: labels,
    changes: metrics.flatMap(({ metric, shifts }) =>
      shifts.map(({ point, ...shift }) => ({ metric: metric.name, beganAt: labels[point], ...shift })),
    ),
    breaks: breaks.map((point) => labels[point]),
    metrics: Object.fromEntries(metrics.map(({ metric, values }) => [metric.name, values])),
  };
}
