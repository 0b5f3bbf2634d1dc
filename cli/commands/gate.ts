import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export interface GateFlags {
  config?: string;
  junit?: string;
  markdown?: string;
  json?: boolean;
}

export function withGateOutputs(command: Command): Command {
  return command
    .option('--junit <file>', 'also write JUnit XML')
    .option('--markdown <file>', 'also write Markdown, for a pull request or a GitHub step summary');
}

export function addGate(program: Command): void {
  const command = defineCommand(
    program,
    'gate <candidates...>',
    'Give a CI verdict on runs, or on JMeter, k6 or Locust results',
    ['gate results.jtl --config stampede.yaml', 'gate runs/candidate --baseline baseline.json --junit junit.xml'],
  )
    .option('--baseline <bases...>', 'baseline files, runs or result files to compare with')
    .option('--out <dir>', 'also write report.html there')
    .option('--config <file>', "the file with the limits (default: each run's own SLO)");
  withGateOutputs(command).action(
    async (candidates: string[], options: GateFlags & { baseline?: string[]; out?: string }) => {
      const [workflow, { gateReport }, { runJob }, { printResult }] = await Promise.all([
        import('../../workflows/gate.ts'),
        import('../../reports/gate.ts'),
        import('../job.ts'),
        import('../output.ts'),
      ]);
      const { baseline = [] } = options;
      workflow.checkGateFiles(options, [...candidates, ...baseline, options.config]);
      const config = options.config
        ? await (await import('../../workflows/config.ts')).loadConfig(options.config)
        : undefined;
      const result = await runJob((job) => workflow.gate(candidates, { baseline, config, ...job }));
      const reportPath = options.out && (await workflow.writeGatePage(result, options.out));
      printResult(
        { data: workflow.gateData(result), report: gateReport(result), verdict: result.verdict, reportPath },
        options,
      );
      await workflow.writeGateFiles(result, options);
    },
  );
}
