import FlatQueue from 'flatqueue';

/** A generator that is behind must still read its answers, or it would open a connection for every overdue user. */
const MAX_WAKES_PER_TICK = 100;

/** Any number of waits on one native timer, none of which ends early. Times are ms from the run's start. */
export class Timers {
  private readonly waiting = new FlatQueue<() => void>();
  private readonly offsetMs: number;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private armedForMs = Infinity;

  constructor(
    private readonly steadyNow: () => number,
    zeroEpochMs: number,
  ) {
    this.offsetMs = Date.now() - zeroEpochMs - steadyNow();
  }

  /** Now, or else the given reading of the steady clock. */
  now(steadyMs = this.steadyNow()): number {
    return steadyMs + this.offsetMs;
  }

  at(timeMs: number, wake: () => void): void {
    this.waiting.push(wake, timeMs);
    if (timeMs < this.armedForMs) this.arm(timeMs);
  }

  until(timeMs: number): Promise<void> {
    return new Promise((resolve) => this.at(timeMs, resolve));
  }

  private arm(timeMs: number): void {
    if (this.timer !== undefined) clearTimeout(this.timer);
    this.armedForMs = timeMs;
    this.timer = setTimeout(this.tick, Math.max(0, Math.ceil(timeMs - this.now())));
  }

  private readonly tick = (): void => {
    const { waiting } = this;
    const nowMs = this.now();
    this.timer = undefined;
    // Waits that are added meanwhile need no timer of their own.
    this.armedForMs = -Infinity;
    for (let wakes = 0; wakes < MAX_WAKES_PER_TICK && (waiting.peekValue() ?? Infinity) <= nowMs; wakes++) {
      waiting.pop()?.();
    }
    this.armedForMs = waiting.peekValue() ?? Infinity;
    if (waiting.length > 0) this.arm(this.armedForMs);
  };
}
