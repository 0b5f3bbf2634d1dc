// The package's API. Each function loads its workflow when called, so a journey that imports this file stays light.
import type { GateResult } from '../analysis/regression/gate.ts';
import type { Plan } from '../capacity/plan.ts';
import type { Simulation } from '../capacity/simulate.ts';
import type { Config, ConfigInput } from '../core/config/file.ts';
import type { Job } from '../core/progress.ts';

export { UsageError } from '../core/errors.ts';
export type { Summary } from '../core/summary.ts';
export type { Check, Verdict } from '../core/verdict.ts';
export { defineJourney, type ScriptJourney, type ScriptStep, type ScriptUser } from '../scenarios/define.ts';
export type { ConfigInput as StampedeFile, GateResult, Job, Plan, Simulation };

/** The path of a stampede.yaml, a scenario's name, or the file's content as an object. */
export type Source = string | ConfigInput;

export interface SimulateOptions extends Job {
  /** In place of `system.app.servers`. */
  servers?: number | undefined;
}

export interface GateOptions extends Job {
  /** Baseline files, run directories or result files to compare with. */
  baseline?: string | string[] | undefined;
  /** Sets the limits. Left out, each run is held to its own SLO. */
  config?: Source | undefined;
}

async function configOf(source: Source): Promise<Config> {
  const { configFrom, loadConfig } = await import('./config.ts');
  return typeof source === 'string' ? loadConfig(source) : configFrom(source);
}

/** Finds the counts needed, as `stampede plan` does. It writes no file. */
export async function plan(source: Source, job: Job = {}): Promise<Plan> {
  const { makePlan } = await import('./plan.ts');
  return (await makePlan(await configOf(source), job)).plan;
}

/** Predicts the outcome for the counts given, as `stampede simulate` does. */
export async function simulate(source: Source, options: SimulateOptions = {}): Promise<Simulation> {
  const { predict } = await import('./simulate.ts');
  const { validate } = await import('../core/config/parse.ts');
  const { systemSchema } = await import('../core/config/system.ts');
  validate(systemSchema, { app: { servers: options.servers } });
  return predict(await configOf(source), options);
}

/** Judges run directories or result files, as `stampede gate` does. A failing verdict is returned, not thrown. */
export async function gate(
  candidates: string | string[],
  { baseline = [], config, ...job }: GateOptions = {},
): Promise<GateResult> {
  const workflow = await import('./gate.ts');
  const rules = config === undefined ? undefined : await configOf(config);
  return workflow.gate([candidates].flat(), { ...job, baseline: [baseline].flat(), config: rules });
}
