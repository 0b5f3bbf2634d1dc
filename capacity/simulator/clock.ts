import FlatQueue from 'flatqueue';

/** What comes at the very moment of a timeout is too late, however the sums round. */
export const TIE_MS = 1e-6;

/** Anything that waits for a moment. Each waits for one at a time, so no event is ever cancelled. */
export interface Sleeper {
  wake(): void;
}

/** Simulated time. */
export class Clock {
  nowMs = 0;
  private readonly sleepers = new FlatQueue<Sleeper>();

  wakeAt(timeMs: number, sleeper: Sleeper): void {
    this.sleepers.push(sleeper, timeMs);
  }

  get nextMs(): number {
    return this.sleepers.length > 0 ? this.sleepers.values[0]! : Infinity;
  }

  wakeNext(): void {
    this.nowMs = this.nextMs;
    this.sleepers.pop()!.wake();
  }
}
