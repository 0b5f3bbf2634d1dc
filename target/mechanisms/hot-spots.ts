import { counter } from '../metrics.ts';
import type { Options } from '../settings.ts';

const found = counter('hot_spots', 'Times that a key was found to be hot.');

/**
 * Finds keys that are asked for `perSecond` times within a second, in fixed memory (Misra and Gries).
 * A count is never too high, and is too low by at most the second's requests over `trackedKeys`.
 */
export class HotSpots {
  private readonly counts = new Map<string, number>();
  private secondEndsMs = 0;

  constructor(private readonly options: Pick<Options<'hotSpots'>, 'perSecond' | 'trackedKeys'>) {}

  get size(): number {
    return this.counts.size;
  }

  /** Counts one request, and says whether its key is hot. */
  record(key: string, nowMs = performance.now()): boolean {
    if (nowMs >= this.secondEndsMs) {
      this.counts.clear();
      this.secondEndsMs = nowMs + 1000;
    }
    const count = (this.counts.get(key) ?? 0) + 1;
    if (count === 1 && this.counts.size >= this.options.trackedKeys) {
      this.decrementAll();
      return false;
    }
    this.counts.set(key, count);
    if (count === this.options.perSecond) found.value++;
    return count >= this.options.perSecond;
  }

  private decrementAll(): void {
    for (const [key, count] of this.counts) {
      if (count === 1) this.counts.delete(key);
      else this.counts.set(key, count - 1);
    }
  }
}
