export type Verdict = 'pass' | 'fail' | 'inconclusive';

export const EXIT_CODES = { pass: 0, fail: 1, usage: 2, inconclusive: 3 } as const;

/** One thing that was checked. A finding is a check that did not pass. */
export interface Check {
  kind: 'validity' | 'audit' | 'objective' | 'regression';
  /** Short and stable, such as `p99 of winners`. */
  name: string;
  verdict: Verdict;
  /** What was seen and, where it did not pass, what to do. */
  message: string;
  unit?: 'ms' | 'share' | 'perSecond' | 'count';
  limit?: number;
  value?: number | null;
  interval?: [number, number];
  /** The value in each run, where several were judged. */
  runs?: { candidate: (number | null)[]; baseline?: (number | null)[] };
  /** The few requests and rows that prove a broken invariant. */
  proof?: string[];
}

export interface Judgement {
  verdict: Verdict;
  findings: Check[];
  checks: Check[];
  /** What the verdict does not cover. */
  unchecked: string[];
}

/** A broken invariant always fails. Otherwise invalid evidence is inconclusive, and only valid runs are judged. */
export function judge(checks: Check[], unchecked: string[] = []): Judgement {
  const findings = checks.filter((check) => check.verdict !== 'pass');
  const failures = findings.filter((check) => check.verdict === 'fail');
  const broken = failures.some((check) => check.kind === 'audit');
  const invalid = findings.some((check) => check.kind === 'validity');
  const failed = broken || (failures.length > 0 && !invalid);
  const verdict = failed ? 'fail' : findings.length > 0 || checks.length === 0 ? 'inconclusive' : 'pass';
  return { verdict, findings, checks, unchecked };
}
