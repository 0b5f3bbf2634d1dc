import type { Assessment } from '../core/evidence.ts';
import { formatCount, formatMs, formatShare, plural } from '../core/format.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Report } from './document.ts';

export function worstVerdict(runs: Pick<Assessment, 'verdict'>[]): Verdict {
  if (runs.some((run) => run.verdict === 'fail')) return 'fail';
  return runs.length > 0 && runs.every((run) => run.verdict === 'pass') ? 'pass' : 'inconclusive';
}

/** The runs of `run --repeat`, side by side. Each has its own report too. */
export function runSetReport(runs: Assessment[]): Report {
  const passed = runs.filter((run) => run.verdict === 'pass').length;
  const findings = runs.flatMap((run, index) =>
    run.findings.map((finding) => ({ ...finding, name: `run ${index + 1}: ${finding.name}` })),
  );
  const rows = runs.map(({ verdict, summary, cpuPerRequestMs }, index) => [
    `run-${index + 1}`,
    verdict,
    formatCount(summary.requestsPerSecond),
    formatShare(summary.servedShare),
    formatMs(summary.latencyMs.p50),
    formatMs(summary.latencyMs.p99),
    formatMs(cpuPerRequestMs),
  ]);
  const columns = ['Run', 'Verdict', 'Requests/s', 'Served', 'p50', 'p99', 'CPU a request'];
  return {
    title: `Runs of ${runs[0]?.manifest.scenario.name ?? 'a scenario'}`,
    verdict: worstVerdict(runs),
    headline: `${passed} of ${plural(runs.length, 'run')} passed.`,
    answers: [],
    sections: [
      ...(findings.length > 0 ? [{ title: 'Findings', blocks: [{ type: 'checks' as const, checks: findings }] }] : []),
      { title: 'Runs', blocks: [{ type: 'table', columns, rows }] },
    ],
  };
}
