import type { Command } from 'commander';
import { defineCommand, outOption, positiveInteger } from '../command.ts';

interface Options {
  strategy?: string[];
  seeds?: number;
  seed?: number;
  jobs?: number;
  out?: string;
  list?: boolean;
  json?: boolean;
}

function addNames(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => name.trim())];
}

export function addDrill(program: Command): void {
  const examples = [
    'drill redis-killed',
    'drill --strategy batched,redis-counter',
    'drill --seeds 200',
    'drill --seed 57',
  ];
  defineCommand(program, 'drill', 'Break the reference service in mid-sale, and audit what it sold', examples)
    .argument('[names...]', 'drills from the catalogue (default: all)')
    .option('--list', 'list the catalogue')
    .option('--strategy <names>', 'one strategy, or several to compare (default: batched)', addNames)
    .option('--seeds <count>', 'play this many random fault schedules', positiveInteger)
    .option(
      '--seed <number>',
      'the first schedule, or the one to replay; with names, the seed of the load',
      positiveInteger,
    )
    .option('--jobs <count>', 'drills played at once (default: two a core, at most 8)', positiveInteger)
    .addOption(outOption())
    .action(async (names: string[], { strategy, seeds, seed, jobs, out, list, json }: Options) => {
      const { DRILLS, runDrills } = await import('../../workflows/drill.ts');
      if (list) {
        const drills = DRILLS.map(({ name, description }) => ({ name, description }));
        const lines = drills.map(({ name, description }) => `${name.padEnd(24)}${description}`);
        return console.log(json ? JSON.stringify({ drills }, null, 2) : lines.join('\n'));
      }
      const { runJob } = await import('../job.ts');
      const { printResult } = await import('../output.ts');
      const { verdict, drills, report, reportPath } = await runJob((job) =>
        runDrills({ names, strategies: strategy, seeds, seed, jobs, outDir: out, ...job }),
      );
      printResult({ data: { verdict, drills }, report, verdict, reportPath }, { json });
    });
}
