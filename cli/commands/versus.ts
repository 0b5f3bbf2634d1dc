import type { Command } from 'commander';
import type { VersusOptions } from '../../workflows/versus.ts';
import {
  defineCommand,
  driverOption,
  outOption,
  positiveInteger,
  positiveNumber,
  type ScaleFlags,
  scaleOf,
  withScaleOptions,
  withStoreOptions,
} from '../command.ts';

/** Enough buyers of one item to tell the strategies apart. */
const DEFAULT_LOAD = { scenario: 'hot-write', peak: 4000, duration: '5s' };

interface Flags extends ScaleFlags, VersusOptions {
  out?: string;
  sizeFor?: number;
  json?: boolean;
}

function names(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

async function action(source: string | undefined, flags: Flags): Promise<void> {
  const [{ runJob }, { printResult }, { versusData, versusReport }, { loadConfig }, { writeReport }, { versus }] =
    await Promise.all([
      import('../job.ts'),
      import('../output.ts'),
      import('../../reports/versus.ts'),
      import('../../workflows/config.ts'),
      import('../../workflows/report.ts'),
      import('../../workflows/versus.ts'),
    ]);
  const { peak = DEFAULT_LOAD.peak, duration = DEFAULT_LOAD.duration } = flags;
  const config = await loadConfig(
    source ?? DEFAULT_LOAD.scenario,
    scaleOf(source ? flags : { ...flags, peak, duration }),
  );
  const options = { ...flags, outDir: flags.out, requestsPerSecond: flags.sizeFor };
  const { dir, contenders, planned } = await runJob((job) => versus(config, { ...options, ...job }));
  const report = versusReport(contenders, planned);
  const reportPath = await writeReport(dir, report);
  const data = { verdict: report.verdict, contenders: contenders.map(versusData), dir, report: reportPath };
  printResult({ data, report, verdict: report.verdict, reportPath }, flags);
}

export function addVersus(program: Command): void {
  const description = "Compare the reference service's strategies, or a mechanism on and off";
  const command = defineCommand(program, 'versus [scenario-or-file]', description, [
    'versus',
    'versus flash-sale --strategies batched,row-lock',
    'versus hot-read --off localCache',
  ])
    .option('--strategies <names>', 'such as batched,row-lock (default: all five)', names)
    .option('--off <mechanisms>', 'also run with each of these switched off, such as redisGate', names)
    .option('--size-for <rate>', 'requests a second to count servers for (default: 10,000)', positiveNumber)
    .option('--generators <count>', 'load-generating processes', positiveInteger)
    .addOption(driverOption())
    .addOption(outOption());
  withStoreOptions(withScaleOptions(command)).action(action);
}
