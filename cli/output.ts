import colors from 'picocolors';
import type { Assessment } from '../core/evidence.ts';
import { EXIT_CODES, type Verdict } from '../core/verdict.ts';
import type { Report } from '../reports/document.ts';
import { renderTerminal } from '../reports/terminal.ts';

export interface Result {
  /** What `--json` prints. */
  data: unknown;
  report: Report;
  verdict: Verdict;
  /** Where the HTML report was written. */
  reportPath?: string | undefined;
}

/** Prints a command's result to standard output and sets the exit code. Import it lazily, inside the action. */
export function printResult({ data, report, verdict, reportPath }: Result, { json }: { json?: boolean }): void {
  process.exitCode = EXIT_CODES[verdict];
  if (json) return console.log(JSON.stringify(data, null, 2));
  const color = Boolean(process.stdout.isTTY) && colors.isColorSupported;
  console.log(renderTerminal(report, { color, width: process.stdout.columns || 120 }));
  if (reportPath) console.log(`Report: ${reportPath}`);
}

/** The JSON of `run`, `import` and `simulate`: an assessment without the series that only charts need. */
export function assessmentData(assessment: Assessment): object {
  const { verdict, summary, findings, checks, unchecked, audit, latenessMs, cpuPerRequestMs, manifest } = assessment;
  return {
    verdict,
    summary,
    findings,
    checks,
    unchecked,
    audit: audit && { ...audit, stockLeft: undefined },
    recoveries: assessment.recoveries,
    latenessMs,
    cpuPerRequestMs,
    driver: manifest.driver,
    generators: manifest.generators,
  };
}
