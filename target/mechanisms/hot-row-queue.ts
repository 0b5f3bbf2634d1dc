import { counters, gauge } from '../metrics.ts';
import { type Answer, type Decide, isWin } from '../sale/answer.ts';

const RETRY_MS = 10;
const SWEEP_MS = 50;

const queued = gauge('queue_length', 'Buyers who wait in a per-item queue, or are being decided.');
const largestBatch = gauge('batch_max', 'The most buyers that one transaction may book.', 1);
const shed = counters('queue_shed', 'Buyers whom a per-item queue told to try again.', 'reason');
const [shedWhenFull, shedWhenLate] = [shed('full'), shed('deadline')];

export interface QueueLimits {
  maxBatch: number;
  /** Batches in flight at once, and so the database connections that the item may hold. */
  connections: number;
  maxWaiting: number;
  maxWaitMs: number;
}

interface Waiter {
  buyer: string;
  deadlineMs: number;
  answer(answer: Answer): void;
}

/** Buyers of one item wait here, and not on its row lock. The next batch is whoever came during the last. */
export class HotRowQueue {
  private waiting: Waiter[] = [];
  private readonly promised = new Map<string, Promise<Answer>>();
  private inFlight = 0;
  private isStartDue = false;
  private sweeper: NodeJS.Timeout | undefined;

  constructor(
    private readonly decide: Decide,
    private readonly limits: QueueLimits,
  ) {
    largestBatch.value = Math.max(largestBatch.value, limits.maxBatch);
  }

  join(buyer: string): Promise<Answer> {
    // A second click shares the first one's fate, which also keeps the buyers of a batch distinct.
    const first = this.promised.get(buyer);
    if (first) return first.then((answer) => (isWin(answer) ? { ...answer, isRepeat: true } : answer));
    if (this.promised.size >= this.limits.maxWaiting) {
      shedWhenFull.value++;
      return Promise.resolve('busy');
    }

    const deadlineMs = performance.now() + this.limits.maxWaitMs;
    const promise = new Promise<Answer>((answer) => this.waiting.push({ buyer, deadlineMs, answer }));
    this.promised.set(buyer, promise);
    queued.value++;
    this.sweeper ??= setInterval(() => this.sweep(), SWEEP_MS);
    this.startSoon();
    return promise;
  }

  /** Waits for the end of this turn of the event loop, so that requests which came together go together. */
  private startSoon(): void {
    if (this.isStartDue || this.inFlight >= this.limits.connections) return;
    this.isStartDue = true;
    setImmediate(() => {
      this.isStartDue = false;
      while (this.inFlight < this.limits.connections && this.waiting.length > 0)
        void this.run(this.waiting.splice(0, this.limits.maxBatch));
    });
  }

  private async run(batch: Waiter[]): Promise<void> {
    this.inFlight++;
    const answers = await this.decide(batch.map((waiter) => waiter.buyer));
    this.inFlight--;
    const undecided: Waiter[] = [];
    for (const waiter of batch) {
      const answer = answers.get(waiter.buyer);
      if (answer) this.release(waiter, answer);
      else undecided.push(waiter);
    }
    if (undecided.length > 0) setTimeout(() => this.putBack(undecided), RETRY_MS);
    this.startSoon();
  }

  /** The last units were leased to others, or the item was moving. Either is over in moments. */
  private putBack(waiters: Waiter[]): void {
    this.waiting = waiters.concat(this.waiting);
    this.sweep();
    this.startSoon();
  }

  private sweep(): void {
    const nowMs = performance.now();
    for (const waiter of this.waiting) {
      if (waiter.deadlineMs > nowMs) continue;
      shedWhenLate.value++;
      this.release(waiter, 'busy');
    }
    this.waiting = this.waiting.filter((waiter) => waiter.deadlineMs > nowMs);
    if (this.promised.size > 0) return;
    clearInterval(this.sweeper);
    this.sweeper = undefined;
  }

  private release(waiter: Waiter, answer: Answer): void {
    this.promised.delete(waiter.buyer);
    queued.value--;
    waiter.answer(answer);
  }
}
