import type { Command } from 'commander';
import { defineCommand, driverOption, outOption, positiveInteger } from '../command.ts';
import { type GateFlags, withGateOutputs } from './gate.ts';

interface Options extends GateFlags {
  runs?: number;
  driver?: 'k6' | 'node';
  out?: string;
}

export function addCompare(program: Command): void {
  const command = defineCommand(
    program,
    'compare <base> <candidate>',
    'Run two URLs or start commands in turns, then gate',
    [
      'compare http://127.0.0.1:8080 http://127.0.0.1:8081 --config stampede.yaml',
      "compare 'java -jar main.jar --server.port={{port}}' 'java -jar new.jar --server.port={{port}}'",
    ],
  )
    .option('--config <file>', 'the load and the limits (default: stampede.yaml)')
    .option('--runs <count>', 'runs of each side (default: 10, or as many as fit in ten minutes)', positiveInteger)
    .addOption(driverOption())
    .addOption(outOption());
  withGateOutputs(command).action(async (base: string, candidate: string, options: Options) => {
    const [{ compare, compareConfig }, gate, { gateReport }, { runJob }, { printResult }] = await Promise.all([
      import('../../workflows/compare.ts'),
      import('../../workflows/gate.ts'),
      import('../../reports/gate.ts'),
      import('../job.ts'),
      import('../output.ts'),
    ]);
    gate.checkGateFiles(options, [options.config]);
    const { runs, driver, out: outDir } = options;
    const result = await runJob(async (job) =>
      compare(base, candidate, await compareConfig(options.config, job), { runs, driver, outDir, ...job }),
    );
    const { verdict, reportPath } = result;
    printResult({ data: gate.gateData(result), report: gateReport(result), verdict, reportPath }, options);
    await gate.writeGateFiles(result, options);
  });
}
