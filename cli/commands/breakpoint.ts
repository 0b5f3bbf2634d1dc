import type { Command } from 'commander';
import type { BreakpointFlags } from '../breakpoint-action.ts';
import {
  defineCommand,
  driverOption,
  outOption,
  positiveInteger,
  positiveNumber,
  withStoreOptions,
} from '../command.ts';

export function addBreakpoint(program: Command): void {
  const command = defineCommand(program, 'breakpoint <file>', 'Search for the highest rate that meets the SLO', [
    'breakpoint stampede.yaml',
    'breakpoint stampede.yaml --from 1000 --max 20000 --duration 30s',
  ])
    .option('--from <rate>', "new users a second to start at (default: the file's peak, up to 500)", positiveNumber)
    .option('--max <rate>', 'new users a second never to exceed (default: 100,000)', positiveNumber)
    .option('--duration <time>', 'length of one trial (default: 5s, or twice the longest journey)')
    .option('--precision <share>', 'how far apart the two rates may be (default: 3%)')
    .option('--url <url>', "the target, in place of the file's")
    .addOption(driverOption())
    .option('--generators <count>', 'load-generating processes', positiveInteger)
    .addOption(outOption());
  withStoreOptions(command).action(async (file: string, flags: BreakpointFlags) => {
    await (await import('../breakpoint-action.ts')).breakpointAction(file, flags);
  });
}
