import type { Command } from 'commander';
import {
  defineCommand,
  driverOption,
  outOption,
  positiveInteger,
  urlOption,
  withScaleOptions,
  withStoreOptions,
} from '../command.ts';
import type { RunFlags } from '../run-action.ts';

export function addRun(program: Command): void {
  const command = defineCommand(program, 'run [scenario-or-file]', 'Play one load test into a run directory', [
    'run flash-sale --peak 2000 --stock 500',
    'run stampede.yaml --url http://127.0.0.1:8080',
    'run --list',
  ])
    .addOption(driverOption())
    .addOption(urlOption())
    .addOption(outOption())
    .option('--strategy <name>', "the reference service's strategy")
    .option('--generators <count>', 'load-generating processes', positiveInteger)
    .option('--repeat <count>', 'make a set of runs, for a gate', positiveInteger)
    .option('--dry-run', 'show the schedule and what it needs of this machine, and send nothing')
    .option('--list', 'list the scenarios of the catalogue');
  withStoreOptions(withScaleOptions(command)).action(async (source: string | undefined, flags: RunFlags) => {
    await (await import('../run-action.ts')).runAction(source, flags);
  });
}
