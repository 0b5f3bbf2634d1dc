import { appendFile, mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { type GateResult, type GateRules, judgeGate } from '../analysis/regression/gate.ts';
import type { Config } from '../core/config/file.ts';
import { gateSchema } from '../core/config/gate.ts';
import { sloSchema } from '../core/config/slo.ts';
import { messageOf, UsageError } from '../core/errors.ts';
import type { Job } from '../core/progress.ts';
import { gateReport } from '../reports/gate.ts';
import { renderJunit } from '../reports/junit.ts';
import { renderMarkdown } from '../reports/markdown.ts';
import { createRunDirectory } from '../runner/run-directory.ts';
import { openBaseline, openRuns } from './gate-sources.ts';
import { writeReport } from './report.ts';

export interface GateOptions extends Job {
  /** Baseline files, run directories, directories of them, or files that `import` can read. */
  baseline?: string[] | undefined;
  /** Its `slo` and `gate` set the limits, and its `system` lets the gate count servers. */
  config?: Config | undefined;
}

export interface GateFiles {
  junit?: string | undefined;
  markdown?: string | undefined;
}

export async function gateRules(config: Config | undefined): Promise<GateRules> {
  // A file with no `slo` must not lift the limits that the runs were made with.
  const setsSlo = config && JSON.stringify(config.slo) !== JSON.stringify(sloSchema.parse({}));
  const canSize = config?.system?.app && (config.demand ?? config.traffic);
  return {
    gate: config?.gate ?? gateSchema.parse({}),
    slo: setsSlo ? config.slo : undefined,
    size: canSize ? (await import('./gate-sizer.ts')).sizerFor(config) : undefined,
  };
}

/** The CI verdict on a set of runs: validity, the audit, fixed limits, then regression against the baseline. */
export async function gate(candidates: string[], options: GateOptions = {}): Promise<GateResult> {
  const rules = await gateRules(options.config);
  const runs = await openRuns(candidates, options);
  const baseline = options.baseline?.length ? await openBaseline(options.baseline, options) : undefined;
  return judgeGate(runs, baseline, rules);
}

/** Called before the work, so that a slip on the command line costs no input. */
export function checkGateFiles({ junit, markdown }: GateFiles, inputs: (string | undefined)[]): void {
  const taken = inputs.flatMap((path) => (path ? resolve(path) : []));
  for (const path of [junit, markdown]) {
    if (path === undefined) continue;
    if (taken.includes(resolve(path)))
      throw new UsageError(`${path} would be written over. Give the output another name.`);
    taken.push(resolve(path));
  }
}

async function writeOutput(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    // Other commands in a GitHub step write to its summary too.
    await (path === process.env.GITHUB_STEP_SUMMARY ? appendFile : writeFile)(path, text);
  } catch (error) {
    throw new UsageError(`Cannot write ${path} (${messageOf(error)}). Give another path.`);
  }
}

export async function writeGateFiles(result: GateResult, { junit, markdown }: GateFiles): Promise<void> {
  if (junit) await writeOutput(junit, renderJunit(result));
  if (markdown) await writeOutput(markdown, renderMarkdown(gateReport(result)));
}

/** A run's own report is never replaced. Returns the page's path. */
export function writeGatePage(result: GateResult, outDir: string): Promise<string> {
  return writeReport(createRunDirectory(outDir), gateReport(result));
}

/** What `--json` prints. */
export function gateData({ changes, ...result }: GateResult): object {
  const figures = changes.map(({ metric, baseline, candidate, ratio, ratioInterval, status }) => {
    return { metric: metric.name, baseline, candidate, ratio, ratioInterval, status };
  });
  return { ...result, changes: figures };
}
