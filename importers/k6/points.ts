// k6 writes about nine points for each request, one after the other. This joins them into requests again.
import { Outcome } from '../../core/sample.ts';
import { failureOutcome, httpStatus, isSuccess, type Recording } from '../recording.ts';
import { checkDurationMs, parseFlag } from '../values.ts';

export const METRICS_READ = new Set([
  'http_req_duration',
  'http_req_blocked',
  'http_req_failed',
  'iterations',
  'dropped_iterations',
  'checks',
]);

export interface Point {
  metric: string;
  time: string;
  value: number;
  /** '' for a tag that the point lacks. */
  tag(name: 'name' | 'url' | 'status' | 'expected_response' | 'error'): string;
}

interface Request {
  step: string;
  time: string;
  endMs: number;
  durationMs: number;
  blockedMs: number | null;
  status: number | null;
  error: string;
  isExpected: boolean | null;
}

export class Points {
  private request: Request | null = null;

  constructor(private readonly recording: Recording) {}

  add(point: Point): void {
    const { metric, value } = point;
    const { k6 } = this.recording;
    const request = point.time === this.request?.time ? this.request : null;
    if (metric === 'http_req_duration') this.begin(point);
    else if (metric === 'http_req_blocked' && request) request.blockedMs ??= checkDurationMs(value);
    else if (metric === 'http_req_failed' && request) request.isExpected ??= value === 0;
    else if (metric === 'iterations') k6.iterations += value;
    else if (metric === 'dropped_iterations') k6.dropped += value;
    else if (metric === 'checks' && value === 0) k6.failedChecks++;
  }

  /** Records the request whose points were being gathered. */
  flush(): void {
    if (!this.request) return;
    const { step, endMs, durationMs, blockedMs, status, error, isExpected } = this.request;
    // http_req_duration leaves out connecting, which is where a full accept queue shows.
    const latencyMs = durationMs + (blockedMs ?? 0);
    const isServed = isExpected ?? (status === null ? error === '' : isSuccess(status));
    if (isExpected === null && status === null)
      this.recording.unchecked.add('Errors: some requests have neither a status nor a result, and count as served.');
    const outcome = isServed ? Outcome.ok : failureOutcome(status ?? 0, error);
    this.recording.request(step, endMs - latencyMs, latencyMs, status ?? 0, outcome);
    this.request = null;
  }

  private begin({ time, value, tag }: Point): void {
    this.flush();
    const expected = tag('expected_response');
    this.request = {
      step: this.recording.steps.of(tag('name') || tag('url')),
      time,
      endMs: this.recording.clock.fromText(time),
      durationMs: checkDurationMs(value),
      blockedMs: null,
      status: tag('status') === '' ? null : httpStatus(Number(tag('status'))),
      error: tag('error'),
      isExpected: expected === '' ? null : parseFlag('expected_response', expected),
    };
  }
}
