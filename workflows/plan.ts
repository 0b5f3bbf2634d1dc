import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Plan, planInPieces } from '../capacity/plan.ts';
import type { Config } from '../core/config/file.ts';
import { UsageError } from '../core/errors.ts';
import type { Job } from '../core/progress.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Report } from '../reports/document.ts';
import { renderMarkdown } from '../reports/markdown.ts';
import { planReport } from '../reports/plan.ts';
import { planCsv, planData } from '../reports/plan/data.ts';
import { withWhatIf } from '../reports/what-if/attach.ts';
import { createRunDirectory, newRunId } from '../runner/run-directory.ts';
import { perform, withSettingsFiles } from './model-input.ts';
import { writeReport } from './report.ts';

const PLAN_FILE = 'plan.json';
const OTHER_FILES = ['report.html', 'report.json', 'report.md', 'plan.csv'];

/** `config` comes back with the limits of server.xml and Spring's files in it. */
export async function makePlan(given: Config, job: Job = {}): Promise<{ plan: Plan; config: Config }> {
  const config = await withSettingsFiles(given);
  return { plan: await perform(planInPieces(config), job), config };
}

/** An earlier plan is replaced, and the user is told. Anything else of the same name is left alone. */
function checkDirectory(dir: string, { progress }: Job): void {
  const taken = OTHER_FILES.find((name) => existsSync(join(dir, name)));
  if (existsSync(join(dir, PLAN_FILE))) progress?.say(`Replacing the plan in ${dir}`);
  else if (taken) throw new UsageError(`${join(dir, taken)} is not from a plan. Move it, or give another --out.`);
}

export interface PlanOptions extends Job {
  outDir?: string | undefined;
  /** Also checks the count on a running fleet of reference servers. */
  verify?: boolean | undefined;
  driver?: 'k6' | 'node' | undefined;
}

export interface PlanResult {
  plan: Plan;
  /** `fail` where no count works. With `verify`, that check's own verdict. */
  verdict: Verdict;
  report: Report;
  /** What plan.json holds. */
  data: object;
  reportPath: string;
}

/** Makes the plan, and writes it as HTML, Markdown, CSV and JSON. */
export async function reportPlan(given: Config, { outDir, verify, ...options }: PlanOptions = {}): Promise<PlanResult> {
  if (outDir) checkDirectory(outDir, options);
  const { plan, config } = await makePlan(given, options);
  const dir = createRunDirectory(outDir);
  const verifying = { ...options, outDir: join(dir, `verify-${newRunId()}`) };
  const verification =
    verify && plan.recommended ? await (await import('./verify.ts')).verifyPlan(plan, verifying) : undefined;
  const report = planReport(plan, verification);
  const data = { ...planData(plan), verification };
  await writeFile(join(dir, PLAN_FILE), `${JSON.stringify(data, null, 2)}\n`);
  await writeFile(join(dir, 'plan.csv'), planCsv(plan));
  await writeFile(join(dir, 'report.md'), renderMarkdown(report));
  const reportPath = await writeReport(dir, withWhatIf(report, config, plan));
  return { plan, verdict: report.verdict ?? 'pass', report, data, reportPath };
}
