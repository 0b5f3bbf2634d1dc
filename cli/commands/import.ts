import type { Command } from 'commander';
import { defineCommand, outOption } from '../command.ts';

interface Options {
  out?: string;
  columns?: string[];
  json?: boolean;
}

export function addImport(program: Command): void {
  defineCommand(program, 'import <files...>', 'Read JMeter, k6 or Locust results. Several files are parts of one run', [
    'import results.jtl',
    'import pod-1.json.gz pod-2.json.gz --out runs/k6',
    'import bare.jtl --columns timeStamp,elapsed,label,responseCode,success',
  ])
    .addOption(outOption())
    .option('--columns <names>', 'the columns of a JTL that has no header', (names) => names.split(','))
    .action(async (files: string[], options: Options) => {
      const [{ importRun }, { runReport }, { runJob }, { assessmentData, printResult }] = await Promise.all([
        import('../../workflows/import.ts'),
        import('../../reports/run.ts'),
        import('../job.ts'),
        import('../output.ts'),
      ]);
      const run = await runJob((job) => importRun(files, { outDir: options.out, columns: options.columns, ...job }));
      const { verdict, dir, reportPath } = run;
      printResult({ data: { ...assessmentData(run), dir }, report: runReport(run), verdict, reportPath }, options);
    });
}
