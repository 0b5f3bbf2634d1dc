import { type Command, Option } from 'commander';
import { defineCommand, driverOption, outOption, positiveInteger, positiveNumber } from '../command.ts';
import type { PlanFlags } from '../model-actions.ts';

export function addPlan(program: Command): void {
  defineCommand(program, 'plan [file]', 'Find the counts needed, and write the sizing report', [
    'plan --users 500000 --within 60s --stock 5000',
    'plan stampede.yaml --out runs/spring-sale',
    'plan stampede.yaml --verify',
  ])
    .option('--users <count>', 'how many users will come', positiveInteger)
    .option('--within <time>', 'within how long, such as 60s')
    .option('--stock <units>', 'units on sale', positiveInteger)
    .option('--requests-per-user <count>', 'requests that reach the application', positiveNumber)
    .option('--burst-share <share>', 'users who come in the opening burst, such as 50%; 0% spreads them evenly')
    .option('--burst-within <time>', 'how long the opening burst lasts')
    .option('--peak <rate>', "scale the file's traffic to this many new users a second", positiveNumber)
    .addOption(new Option('--format <name>', 'what to print').choices(['text', 'markdown', 'csv']).conflicts('json'))
    .addOption(outOption())
    .option('--verify', 'check the count on a running fleet of reference servers')
    .addOption(driverOption())
    .action(async (file: string | undefined, flags: PlanFlags) => {
      await (await import('../model-actions.ts')).planAction(file, flags);
    });
}
