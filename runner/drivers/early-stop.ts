import type { Counts } from '../../core/play/counts.ts';

const FAILING_SHARE = 0.9;
const MIN_REQUESTS = 5;
/** Long enough for a freeze, a failover or a burst to pass. */
const PERSIST_MS = 15_000;
/** When nothing was ever served, the target or the file is wrong. */
const NEVER_SERVED_MS = 5000;

/** Decides from running totals when errors have persisted. */
export class EarlyStop {
  /** The totals just before the present run of errors began. */
  private healthy = { requests: 0, errors: 0 };
  private last = { requests: 0, errors: 0 };
  private failingSinceMs: number | undefined;

  shouldStop({ requests, errors }: Pick<Counts, 'requests' | 'errors'>, nowMs: number): boolean {
    const [newRequests, newErrors] = [requests - this.last.requests, errors - this.last.errors];
    this.last = { requests, errors };
    if (newErrors < FAILING_SHARE * newRequests) {
      this.healthy = this.last;
      this.failingSinceMs = undefined;
    } else if (newErrors > 0) {
      this.failingSinceMs ??= nowMs;
    }
    if (this.failingSinceMs === undefined || requests - this.healthy.requests < MIN_REQUESTS) return false;
    return nowMs - this.failingSinceMs >= (errors === requests ? NEVER_SERVED_MS : PERSIST_MS);
  }
}
