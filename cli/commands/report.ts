import { type Command, Option } from 'commander';
import { defineCommand } from '../command.ts';

interface Options {
  json?: boolean;
  out?: string;
  format: 'text' | 'markdown' | 'csv';
}

async function report(dirs: string[], { json, out, format }: Options): Promise<void> {
  const { reportAgain } = await import('../../workflows/report-again.ts');
  const { assessmentData, printResult } = await import('../output.ts');
  const { saved, overview, reportPaths } = await reportAgain(dirs, out);
  if (!json && format === 'markdown') {
    const { renderMarkdown } = await import('../../reports/markdown.ts');
    process.stdout.write(saved.map(({ report }) => renderMarkdown(report)).join('\n'));
  } else if (!json && format === 'csv') {
    const { renderCsv } = await import('../../reports/csv.ts');
    const { stepsCsvRows } = await import('../../reports/run/tables.ts');
    const runs = saved.flatMap(({ dir, assessment }) => (assessment ? { name: dir, summary: assessment.summary } : []));
    process.stdout.write(renderCsv(stepsCsvRows(runs)));
  } else {
    const runs = saved.map(({ dir, assessment }) => ({ dir, ...(assessment && assessmentData(assessment)) }));
    // One run answers in the shape of `run`. The exit code says that rendering is done, whatever the verdicts were.
    const data = { ...(runs.length === 1 && runs[0]), runs, reports: reportPaths };
    printResult({ data, report: overview, verdict: 'pass', reportPath: reportPaths.join('\n        ') }, { json });
  }
}

export function addReport(program: Command): void {
  defineCommand(program, 'report <runs...>', 'Render saved runs again', [
    'report runs/monday',
    'report runs/monday runs/tuesday --out both',
    'report runs/monday --format csv > steps.csv',
  ])
    .option('--out <dir>', 'write one report.html here, with several runs side by side (default: one in each run)')
    .addOption(new Option('--format <name>', 'what to print').choices(['text', 'markdown', 'csv']).default('text'))
    .action(report);
}
