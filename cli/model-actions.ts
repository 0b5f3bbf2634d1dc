// What `simulate` and `plan` do.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config, ConfigInput } from '../core/config/file.ts';
import { validate } from '../core/config/parse.ts';
import { demandSchema } from '../core/config/system.ts';
import { UsageError } from '../core/errors.ts';
import { EXIT_CODES } from '../core/verdict.ts';
import { renderMarkdown } from '../reports/markdown.ts';
import { planCsv } from '../reports/plan/data.ts';
import { simulationReport } from '../reports/plan/simulation.ts';
import { configFrom, DEFAULT_FILE, loadConfig } from '../workflows/config.ts';
import { reportPlan } from '../workflows/plan.ts';
import { writeReport } from '../workflows/report.ts';
import { predict } from '../workflows/simulate.ts';
import { runJob } from './job.ts';
import { assessmentData, printResult } from './output.ts';

export interface SimulateFlags extends Pick<ConfigInput, 'peak' | 'stock' | 'duration' | 'seed'> {
  json?: boolean;
  servers?: number;
  out?: string;
}

export interface PlanFlags extends Pick<ConfigInput, 'peak' | 'stock'> {
  json?: boolean;
  format?: 'text' | 'markdown' | 'csv';
  out?: string;
  verify?: boolean;
  driver?: 'k6' | 'node';
  users?: number;
  within?: string;
  requestsPerUser?: number;
  burstShare?: string;
  burstWithin?: string;
}

export async function simulateAction(file: string, flags: SimulateFlags): Promise<void> {
  const { servers, out, peak, stock, duration, seed } = flags;
  const config = await loadConfig(file, { peak, stock, duration, seed });
  if (out && existsSync(join(out, 'report.html')))
    throw new UsageError(`${out} already holds a report. Delete it, or give another --out.`);
  const simulation = await runJob((job) => predict(config, { servers, ...job }));
  const { verdict, fleet, bottleneck, uses, inside, inputs } = simulation;
  const report = simulationReport(simulation);
  const data = { ...assessmentData(simulation), fleet, bottleneck, uses, inside, inputs };
  printResult({ data, report, verdict, reportPath: out && (await writeReport(out, report)) }, flags);
}

/** Flags fill in or replace single keys of the file's `demand`. */
async function planConfig(file: string | undefined, flags: PlanFlags): Promise<Config> {
  const { users, within, stock, requestsPerUser, burstShare, burstWithin, peak } = flags;
  const given = Object.entries({ users, within, requestsPerUser, burstShare, burstWithin }).filter(
    ([, value]) => value !== undefined,
  );
  const source = file ?? (given.length === 0 && existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined);
  const config = source ? await loadConfig(source, { peak, stock }) : configFrom({});
  if (source && given.length === 0 && !config.demand) return config;
  if (!config.demand && (users === undefined || within === undefined))
    throw new UsageError('Give a file, or both --users and --within, as in: stampede plan --users 500000 --within 60s');
  if (peak !== undefined)
    throw new UsageError('--peak scales `traffic`, and this plan is for `demand`. Change --users instead.');

  const fromFlags = Object.fromEntries(stock === undefined ? given : [...given, ['stock', stock]]);
  const demand = { ...config.demand, ...validate(demandSchema.partial(), fromFlags, () => 'In the flags, ') };
  return { ...config, demand: demand as Config['demand'] };
}

export async function planAction(file: string | undefined, flags: PlanFlags): Promise<void> {
  const { out, verify, driver, format = 'text' } = flags;
  const config = await planConfig(file, flags);
  const result = await runJob((job) => reportPlan(config, { outDir: out, verify, driver, ...job }));
  if (format === 'text') return printResult(result, flags);
  process.exitCode = EXIT_CODES[result.verdict];
  process.stdout.write(format === 'csv' ? planCsv(result.plan) : renderMarkdown(result.report));
}
