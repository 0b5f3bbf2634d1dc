import type { Command } from 'commander';
import type { RehearseOptions } from '../../workflows/rehearse.ts';
import {
  defineCommand,
  driverOption,
  outOption,
  positiveInteger,
  positiveNumber,
  urlOption,
  withStoreOptions,
} from '../command.ts';

interface Flags extends Pick<RehearseOptions, 'driver' | 'url' | 'redisUrl' | 'mysqlUrl'> {
  peak?: number;
  load?: number;
  stock?: number;
  duration?: string;
  strategy?: string;
  out?: string;
  json?: boolean;
}

async function action(source: string | undefined, flags: Flags): Promise<void> {
  const [
    { runJob },
    { assessmentData, printResult },
    { loadConfig, withStrategy },
    { rehearse },
    { writeReport },
    reports,
  ] = await Promise.all([
    import('../job.ts'),
    import('../output.ts'),
    import('../../workflows/config.ts'),
    import('../../workflows/rehearse.ts'),
    import('../../workflows/report.ts'),
    import('../../reports/rehearsal.ts'),
  ]);
  const { load: peak, stock, duration, strategy } = flags;
  const config = withStrategy(await loadConfig(source ?? 'flash-sale', { peak, stock, duration }), strategy);
  const rehearsal = await runJob((job) =>
    rehearse(config, { ...flags, requestsPerSecond: flags.peak, outDir: flags.out, ...job }),
  );
  const { verdict, run, plan, prediction, calibration } = rehearsal;
  const report = reports.rehearsalReport(rehearsal);
  const reportPath = await writeReport(run.dir, report);
  const { recommended, bottleneck, ruleOfThumb } = plan;
  const sizing = { recommended, bottleneck, ruleOfThumb, requestsPerSecond: Math.round(plan.peak.requestsPerSecond) };
  const data = {
    ...assessmentData(run),
    verdict,
    ...sizing,
    system: calibration.system,
    prediction: prediction.summary,
  };
  printResult({ data: { ...data, dir: run.dir, report: reportPath }, report, verdict, reportPath }, flags);
}

export function addRehearse(program: Command): void {
  const command = defineCommand(program, 'rehearse [file]', 'The main job: calibrate, load, audit, size and report', [
    'rehearse',
    'rehearse --peak 50000 --strategy row-lock',
  ])
    .option('--peak <rate>', 'the requests per second to size for (default: 10,000)', positiveNumber)
    .option('--load <rate>', 'the peak of new users per second to play on this machine', positiveNumber)
    .option('--stock <units>', 'units on sale', positiveInteger)
    .option('--duration <time>', 'the length of the sale that is played, such as 30s')
    .option('--strategy <name>', "the reference service's strategy")
    .addOption(driverOption())
    .addOption(urlOption())
    .addOption(outOption());
  withStoreOptions(command).action(action);
}
