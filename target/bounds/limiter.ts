/** Work was refused before it began, so it had no effect. */
export class Refused extends Error {}

interface Waiter {
  enter(): void;
  timer: NodeJS.Timeout | undefined;
}

/** So many at once, so many waiting in order, for so long. */
export class Limiter {
  busy = 0;
  private readonly waiters = new Set<Waiter>();
  private readonly refusal: Refused;

  constructor(
    name: string,
    private readonly limits: { size: number; maxWaiting: number; maxWaitMs?: number },
  ) {
    // Made once: shedding load should not cost a stack trace each time.
    this.refusal = new Refused(`${name} is full`);
  }

  async run<T>(work: () => T | Promise<T>): Promise<T> {
    if (this.busy < this.limits.size) this.busy++;
    else await this.wait();
    try {
      return await work();
    } finally {
      this.handOver();
    }
  }

  private wait(): Promise<void> {
    const { maxWaiting, maxWaitMs } = this.limits;
    if (this.waiters.size >= maxWaiting) return Promise.reject(this.refusal);
    return new Promise((enter, refuse) => {
      const giveUp = (): void => {
        this.waiters.delete(waiter);
        refuse(this.refusal);
      };
      const waiter: Waiter = { enter, timer: maxWaitMs === undefined ? undefined : setTimeout(giveUp, maxWaitMs) };
      this.waiters.add(waiter);
    });
  }

  private handOver(): void {
    const [next] = this.waiters;
    if (!next) {
      this.busy--;
      return;
    }
    this.waiters.delete(next);
    clearTimeout(next.timer);
    next.enter();
  }
}
