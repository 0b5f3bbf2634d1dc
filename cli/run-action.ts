import { existsSync } from 'node:fs';
import type { Config } from '../core/config/file.ts';
import { runReport } from '../reports/run.ts';
import { runSetReport, worstVerdict } from '../reports/run-set.ts';
import { catalogueReport, dryRunReport } from '../reports/dry-run.ts';
import { DEFAULT_FILE, loadConfig, withStrategy } from '../workflows/config.ts';
import { dryRun, listScenarios } from '../workflows/dry-run.ts';
import { writeReport } from '../workflows/report.ts';
import { repeatLoad, runLoad, type RunOptions, type RunResult } from '../workflows/run.ts';
import { type ScaleFlags, scaleOf } from './command.ts';
import { runJob } from './job.ts';
import { assessmentData, printResult } from './output.ts';

export interface RunFlags
  extends ScaleFlags, Pick<RunOptions, 'driver' | 'url' | 'generators' | 'redisUrl' | 'mysqlUrl'> {
  out?: string;
  strategy?: string;
  repeat?: number;
  dryRun?: boolean;
  list?: boolean;
  json?: boolean;
}

/** Writes a run's report and prints its result. */
export async function showRun(run: RunResult, flags: { json?: boolean }): Promise<void> {
  const report = runReport(run);
  const reportPath = await writeReport(run.dir, report);
  const data = { ...assessmentData(run), dir: run.dir, report: reportPath };
  printResult({ data, report, verdict: run.verdict, reportPath }, flags);
}

async function runSet(config: Config, times: number, flags: RunFlags): Promise<void> {
  const { dir, runs } = await runJob((job) => repeatLoad(config, times, { ...flags, outDir: flags.out, ...job }));
  for (const run of runs) await writeReport(run.dir, runReport(run));
  const verdict = worstVerdict(runs);
  const report = runSetReport(runs);
  const reportPath = await writeReport(dir, report);
  const findings = runs.flatMap((run) => run.findings);
  const data = { verdict, findings, dir, runs: runs.map((run) => ({ ...assessmentData(run), dir: run.dir })) };
  printResult({ data, report, verdict, reportPath }, flags);
}

export async function runAction(source: string | undefined, flags: RunFlags): Promise<void> {
  if (flags.list) {
    const scenarios = listScenarios();
    return printResult({ data: scenarios, report: catalogueReport(scenarios), verdict: 'pass' }, flags);
  }
  const chosen = source ?? (existsSync(DEFAULT_FILE) ? DEFAULT_FILE : 'flash-sale');
  const config = withStrategy(await loadConfig(chosen, scaleOf(flags)), flags.strategy);
  if (flags.dryRun) {
    const preview = await dryRun(config, flags);
    return printResult({ data: preview, report: dryRunReport(preview), verdict: 'pass' }, flags);
  }
  if (flags.repeat !== undefined) return runSet(config, flags.repeat, flags);
  await showRun(await runJob((job) => runLoad(config, { ...flags, outDir: flags.out, ...job })), flags);
}
