import type { Command } from 'commander';
import { plural } from '../../core/format.ts';
import { defineCommand, outOption } from '../command.ts';

const SAVE_EXAMPLE = 'baseline save runs/main --out baselines/v1.4.json';
const TREND_EXAMPLE = 'baseline trend baselines';

function addSave(baseline: Command): void {
  defineCommand(baseline, 'save <runs...>', 'Save a set of runs as one small file to commit', [SAVE_EXAMPLE])
    .option('--out <file>', 'the file to write', 'baseline.json')
    .option('--label <text>', "its name in the trend chart, such as a commit (default: the file's name)")
    .option('--force', 'replace a baseline that is already there')
    .action(
      async (
        sources: string[],
        { out, label, force, json }: { out: string; label?: string; force?: boolean; json?: boolean },
      ) => {
        const [{ saveBaseline }, { runJob }] = await Promise.all([
          import('../../workflows/baseline.ts'),
          import('../job.ts'),
        ]);
        const { runs } = await runJob((job) => saveBaseline(sources, out, { label, force, ...job }));
        console.log(
          json ? JSON.stringify({ path: out, runs: runs.length }) : `Saved ${plural(runs.length, 'run')} as ${out}`,
        );
      },
    );
}

function addTrend(baseline: Command): void {
  defineCommand(baseline, 'trend <baselines...>', 'Chart a history of baselines, and mark where a change began', [
    TREND_EXAMPLE,
  ])
    .addOption(outOption())
    .option('--config <file>', 'the file with gate.minEffect')
    .action(async (sources: string[], options: { out?: string; config?: string; json?: boolean }) => {
      const [{ baselineTrend, trendData }, { trendReport }, { runJob }, { printResult }] = await Promise.all([
        import('../../workflows/baseline.ts'),
        import('../../reports/trend.ts'),
        import('../job.ts'),
        import('../output.ts'),
      ]);
      const config = options.config
        ? await (await import('../../workflows/config.ts')).loadConfig(options.config)
        : undefined;
      const trend = await runJob((job) => baselineTrend(sources, { outDir: options.out, config, ...job }));
      printResult(
        { data: trendData(trend), report: trendReport(trend), verdict: 'pass', reportPath: trend.reportPath },
        options,
      );
    });
}

export function addBaseline(program: Command): void {
  const baseline = program
    .command('baseline')
    .description('Save a baseline for the gate, or chart a history of them')
    .addHelpText('after', `\nExamples:\n  stampede ${SAVE_EXAMPLE}\n  stampede ${TREND_EXAMPLE}`);
  addSave(baseline);
  addTrend(baseline);
}
