import { Command } from 'commander';
import packageJson from '../package.json' with { type: 'json' };
import { addBaseline } from './commands/baseline.ts';
import { addBreakpoint } from './commands/breakpoint.ts';
import { addBundle } from './commands/bundle.ts';
import { addCalibrate } from './commands/calibrate.ts';
import { addCompare } from './commands/compare.ts';
import { addDoctor } from './commands/doctor.ts';
import { addDrill } from './commands/drill.ts';
import { addGate } from './commands/gate.ts';
import { addImport } from './commands/import.ts';
import { addInit } from './commands/init.ts';
import { addK8s } from './commands/k8s.ts';
import { addPlan } from './commands/plan.ts';
import { addRehearse } from './commands/rehearse.ts';
import { addReport } from './commands/report.ts';
import { addRun } from './commands/run.ts';
import { addServe } from './commands/serve.ts';
import { addSimulate } from './commands/simulate.ts';
import { addVersus } from './commands/versus.ts';

const commands = [
  addRehearse,
  addInit,
  addRun,
  addBreakpoint,
  addDrill,
  addVersus,
  addCalibrate,
  addSimulate,
  addPlan,
  addGate,
  addCompare,
  addBaseline,
  addImport,
  addReport,
  addBundle,
  addK8s,
  addServe,
  addDoctor,
];

/** Command files import their workflow inside the action, so that `--help` loads nothing but commander. */
export function createProgram(): Command {
  const program = new Command('stampede')
    .description(packageJson.description)
    .version(packageJson.version)
    .showSuggestionAfterError()
    .exitOverride()
    .addHelpText('after', '\nExample:\n  stampede rehearse');
  for (const add of commands) add(program);
  return program;
}
