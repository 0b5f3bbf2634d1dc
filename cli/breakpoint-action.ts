import * as z from 'zod';
import { validate } from '../core/config/parse.ts';
import { positiveDurationMs, share } from '../core/config/units.ts';
import { breakpointReport } from '../reports/breakpoint.ts';
import { findBreakpoint } from '../workflows/breakpoint.ts';
import { loadConfig } from '../workflows/config.ts';
import { writeReport } from '../workflows/report.ts';
import type { RunOptions } from '../workflows/run.ts';
import { runJob } from './job.ts';
import { printResult } from './output.ts';

export interface BreakpointFlags extends Pick<RunOptions, 'driver' | 'url' | 'generators' | 'redisUrl' | 'mysqlUrl'> {
  from?: number;
  max?: number;
  duration?: string;
  precision?: string;
  out?: string;
  json?: boolean;
}

const flagsWithUnits = z.object({ duration: positiveDurationMs.optional(), precision: share.optional() });

export async function breakpointAction(file: string, flags: BreakpointFlags): Promise<void> {
  const { duration: durationMs, precision } = validate(flagsWithUnits, flags, () => '--');
  const config = await loadConfig(file);
  const options = { ...flags, fromRate: flags.from, maxRate: flags.max, durationMs, precision, outDir: flags.out };
  const found = await runJob((job) => findBreakpoint(config, { ...options, ...job }));
  const report = breakpointReport(found, config.slo);
  const reportPath = await writeReport(found.dir, report);
  printResult({ data: { ...found, report: reportPath }, report, verdict: found.verdict, reportPath }, flags);
}
