import { existsSync } from 'node:fs';
import * as z from 'zod';
import { validate } from '../core/config/parse.ts';
import { positiveDurationMs } from '../core/config/units.ts';
import { calibrationReport } from '../reports/calibration.ts';
import { calibrate } from '../workflows/calibrate.ts';
import { saveCalibration } from '../workflows/calibrate/save.ts';
import { calibrateFromRuns } from '../workflows/calibrate/saved-runs.ts';
import { DEFAULT_FILE, loadConfig } from '../workflows/config.ts';
import { writeReport } from '../workflows/report.ts';
import type { RunOptions } from '../workflows/run.ts';
import { runJob } from './job.ts';
import { printResult } from './output.ts';

export interface CalibrateFlags extends Pick<RunOptions, 'driver' | 'url' | 'generators' | 'redisUrl' | 'mysqlUrl'> {
  max?: number;
  steps?: number;
  duration?: string;
  results?: string[];
  out?: string;
  json?: boolean;
}

const checkedFlags = z.object({
  duration: positiveDurationMs.optional(),
  steps: z.number().min(2, 'must be 2 or more, to give a slope').max(100, 'is past the limit of 100').optional(),
});

export async function calibrateAction(file: string | undefined, flags: CalibrateFlags): Promise<void> {
  const { duration: stepMs } = validate(checkedFlags, flags, () => '--');
  const config = await loadConfig(file ?? (existsSync(DEFAULT_FILE) ? DEFAULT_FILE : 'flash-sale'));
  const { results, max: maxRate, out: outDir } = flags;
  const measured = await runJob((job) =>
    results
      ? calibrateFromRuns(results, { servers: config.system?.app?.servers, outDir, ...job })
      : calibrate(config, { ...flags, stepMs, maxRate, outDir, ...job }),
  );
  const saved = await saveCalibration(measured, config);
  const report = calibrationReport(saved);
  const reportPath = await writeReport(saved.dir, report);
  printResult({ data: { ...saved, report: reportPath }, report, verdict: 'pass', reportPath }, flags);
}
