import { Outcome, type Sample, type Sink } from '../core/sample.ts';
import type { Summary } from '../core/summary.ts';
import type { Check } from '../core/verdict.ts';
import { Steps } from './labels.ts';
import type { Text } from './text.ts';
import { Clock } from './values.ts';

/** What the files of one run have yielded so far. */
export class Recording {
  readonly clock = new Clock();
  readonly steps = new Steps();
  readonly checks: Check[] = [];
  readonly unchecked = new Set<string>();
  /** k6's counts, which add up over the files. */
  readonly k6 = { iterations: 0, dropped: 0, failedChecks: 0 };
  /** JMeter's rows that other rows already count. */
  readonly leftOut = { transactions: 0, subResults: 0 };
  /** Set by a file that has no samples. */
  summary: Summary | undefined;
  requests = 0;
  /** Requests that never left, for want of ports or descriptors. */
  starvedRequests = 0;
  /** The first request's start in Unix ms, which is the samples' time zero. */
  originMs: number | undefined;

  private readonly sample: Sample = {
    user: -1,
    step: '',
    dueMs: 0,
    startMs: 0,
    endMs: 0,
    lateMs: 0,
    status: 0,
    outcome: Outcome.ok,
    fate: 'served',
    endsStep: true,
  };

  constructor(private readonly sink: Sink) {}

  request(step: string, startUnixMs: number, durationMs: number, status: number, outcome: string): void {
    const { sample } = this;
    sample.step = step;
    sample.dueMs = sample.startMs = startUnixMs - (this.originMs ??= Math.floor(startUnixMs));
    sample.endMs = sample.startMs + durationMs;
    sample.status = status;
    sample.outcome = outcome;
    sample.fate = outcome === Outcome.ok ? 'served' : 'unserved';
    this.requests++;
    if (outcome === Outcome.generatorLimit) this.starvedRequests++;
    this.sink.sample(sample);
  }

  invalid(name: string, message: string): void {
    this.checks.push({ kind: 'validity', name, verdict: 'inconclusive', message });
  }
}

/** One kind of file, recognised and ready to be read. */
export interface Reader {
  tool: 'jmeter' | 'k6' | 'locust';
  isSummary: boolean;
  /** Resolves to false if the file stops short. */
  read(text: Text, recording: Recording): Promise<boolean>;
}

export function httpStatus(code: number): number {
  return code >= 100 && code <= 999 ? code : 0;
}

/** How both JMeter and k6 judge an answer, for files that do not say. */
export function isSuccess(status: number): boolean {
  return status >= 200 && status < 400;
}

/** The outcome of a request that its tool counted as failed. `error` is the tool's own description. */
export function failureOutcome(status: number, error: string): string {
  if (status >= 400) return `http_${status}`;
  if (/BindException|cannot assign requested address|too many open files/i.test(error)) return Outcome.generatorLimit;
  if (/time(d )?out/i.test(error)) return Outcome.timeout;
  return status === 0 && error !== '' ? Outcome.connectionError : 'failed';
}
