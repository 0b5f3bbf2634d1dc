import { resolve } from 'node:path';
import { assess } from '../analysis/assess.ts';
import { UsageError } from '../core/errors.ts';
import type { Assessment } from '../core/evidence.ts';
import type { Report } from '../reports/document.ts';
import { runReport } from '../reports/run.ts';
import { sideBySideReport } from '../reports/side-by-side.ts';
import { isRunDirectory, openRun } from '../runner/run-directory.ts';
import { readReport, writeReport } from './report.ts';

export interface SavedReport {
  dir: string;
  report: Report;
  /** undefined for a directory that holds a report and no run, such as a plan's. */
  assessment: Assessment | undefined;
}

/** Judges a saved run again from its evidence, and makes its report. */
async function reopen(dir: string): Promise<SavedReport> {
  const report = await readReport(dir);
  if (isRunDirectory(dir)) {
    const assessment = assess(openRun(dir));
    // The saved one holds what a larger job added, such as the server count. It stands while its verdict does.
    return { dir, assessment, report: report?.verdict === assessment.verdict ? report : runReport(assessment) };
  }
  if (report) return { dir, report, assessment: undefined };
  throw new UsageError(
    `${dir} is not a run directory. Give one that Stampede wrote, or read another tool's file with stampede import.`,
  );
}

/** Writes each run's report into its own directory or, with `outDir`, one report of them all there. */
export async function reportAgain(
  dirs: string[],
  outDir?: string,
): Promise<{ saved: SavedReport[]; overview: Report; reportPaths: string[] }> {
  const saved = await Promise.all(dirs.map(reopen));
  const [only] = saved.length === 1 ? saved : [];
  const runs = saved.flatMap(({ dir, assessment }) => (assessment ? { name: dir, assessment } : []));
  const alone = saved.find(({ assessment }) => !assessment);
  if (alone && !only) throw new UsageError(`${alone.dir} holds no run to set beside the others. Render it by itself.`);
  const overview = only?.report ?? sideBySideReport(runs);
  if (outDir !== undefined && isRunDirectory(outDir) && resolve(outDir) !== (only && resolve(only.dir)))
    throw new UsageError(`${outDir} holds a run, whose report would be lost. Give another --out.`);
  const pages = outDir === undefined ? saved : [{ dir: outDir, report: overview }];
  return { saved, overview, reportPaths: await Promise.all(pages.map(({ dir, report }) => writeReport(dir, report))) };
}
