import type { Sample } from '../core/sample.ts';
import type { TimeBucket, Timeline } from '../core/summary.ts';
import { Histogram } from './histogram.ts';

const FIRST_BUCKET_MS = 250;
const MAX_BUCKETS = 300;
/** Within 1.6%, which is finer than a chart shows. */
const CHART_PRECISION_BITS = 6;

class Bucket {
  /** Its span. Empty until it is looked up, and again once the buckets widen. */
  fromMs = 0;
  untilMs = 0;
  offered = 0;
  readonly requestsByOutcome: number[] = [];
  readonly latency = new Histogram(CHART_PRECISION_BITS);

  holds(timeMs: number): boolean {
    return timeMs >= this.fromMs && timeMs < this.untilMs;
  }

  count(outcomeIndex: number, requests: number): void {
    while (this.requestsByOutcome.length <= outcomeIndex) this.requestsByOutcome.push(0);
    this.requestsByOutcome[outcomeIndex]! += requests;
  }

  add(other: Bucket): void {
    this.offered += other.offered;
    this.latency.add(other.latency);
    other.requestsByOutcome.forEach((requests, outcomeIndex) => this.count(outcomeIndex, requests));
  }
}

/** Samples over time, in any order. Buckets double in width as the run grows, so their number is bounded. */
export class TimelineBuilder {
  private bucketMs = FIRST_BUCKET_MS;
  private buckets = new Map<number, Bucket>();
  private firstMs = Infinity;
  private lastMs = -Infinity;
  // Neighbouring samples mostly fall in the same buckets.
  private recentDue = new Bucket();
  private recentEnd = new Bucket();

  record(sample: Sample, outcomeIndex: number): void {
    if (sample.endsStep) {
      if (!this.recentDue.holds(sample.dueMs)) this.recentDue = this.at(sample.dueMs);
      this.recentDue.offered++;
    }
    if (!this.recentEnd.holds(sample.endMs)) this.recentEnd = this.at(sample.endMs);
    const bucket = this.recentEnd;
    bucket.count(outcomeIndex, 1);
    if (sample.endsStep && sample.fate === 'served') bucket.latency.record(sample.endMs - sample.dueMs);
  }

  build(outcomeNames: string[]): Timeline {
    const buckets: TimeBucket[] = [];
    for (let index = this.indexOf(this.firstMs); index <= this.indexOf(this.lastMs); index++) {
      const { offered, latency, requestsByOutcome } = this.buckets.get(index) ?? new Bucket();
      const outcomes = requestsByOutcome.flatMap((requests, at) =>
        requests > 0 ? [[outcomeNames[at], requests]] : [],
      );
      buckets.push({
        startMs: index * this.bucketMs,
        offered,
        served: latency.count,
        outcomes: Object.fromEntries(outcomes),
        latencyMs: { p50: latency.percentile(50), p99: latency.percentile(99), max: latency.percentile(100) },
      });
    }
    return { bucketMs: this.bucketMs, buckets };
  }

  private indexOf(timeMs: number): number {
    return Math.floor(timeMs / this.bucketMs);
  }

  private at(timeMs: number): Bucket {
    this.firstMs = Math.min(this.firstMs, timeMs);
    this.lastMs = Math.max(this.lastMs, timeMs);
    while (this.indexOf(this.lastMs) - this.indexOf(this.firstMs) >= MAX_BUCKETS) this.widen();
    const index = this.indexOf(timeMs);
    let bucket = this.buckets.get(index);
    if (!bucket) this.buckets.set(index, (bucket = new Bucket()));
    bucket.fromMs = index * this.bucketMs;
    bucket.untilMs = bucket.fromMs + this.bucketMs;
    return bucket;
  }

  private widen(): void {
    const wider = new Map<number, Bucket>();
    for (const [index, bucket] of this.buckets) {
      bucket.untilMs = bucket.fromMs;
      const twin = wider.get(Math.floor(index / 2));
      if (twin) twin.add(bucket);
      else wider.set(Math.floor(index / 2), bucket);
    }
    this.buckets = wider;
    this.bucketMs *= 2;
  }
}
