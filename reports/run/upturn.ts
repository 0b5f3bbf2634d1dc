import type { Timeline } from '../../core/summary.ts';

const MIN_CALM_BUCKETS = 3;
const LASTING_BUCKETS = 3;
const RISE_FACTOR = 3;
const MIN_RISE_MS = 10;

export interface Upturn {
  timeMs: number;
  /** The usual p99 until then. */
  calmMs: number;
  /** The highest p99 from then on. */
  peakMs: number;
  offeredPerSecond: number;
}

/** Where p99 first rose to three times its usual level, and stayed there. One slow bucket is not a turn. */
export function findUpturn({ buckets, bucketMs }: Timeline): Upturn | undefined {
  const measured = buckets.flatMap(({ startMs, offered, latencyMs: { p99 } }) =>
    p99 === null ? [] : { startMs, offered, p99 },
  );
  const earlier: number[] = [];
  for (const [index, { startMs, offered, p99 }] of measured.entries()) {
    // The lower quartile ignores a slow warm-up, and does not climb along with a steady rise.
    const calmMs = earlier[Math.floor(earlier.length / 4)] ?? Infinity;
    const thresholdMs = Math.max(calmMs * RISE_FACTOR, calmMs + MIN_RISE_MS);
    const high = measured.slice(index, index + LASTING_BUCKETS).filter((bucket) => bucket.p99 > thresholdMs);
    if (index >= MIN_CALM_BUCKETS && high.length === LASTING_BUCKETS) {
      const peakMs = Math.max(...measured.slice(index).map((bucket) => bucket.p99));
      return { timeMs: startMs, calmMs, peakMs, offeredPerSecond: (offered * 1000) / bucketMs };
    }
    earlier.splice(earlier.findLastIndex((ms) => ms < p99) + 1, 0, p99);
  }
  return undefined;
}
