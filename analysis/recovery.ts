import type { Recovery, RunEvent } from '../core/evidence.ts';
import type { Sample, Sink } from '../core/sample.ts';

/** With no latency objective, an answer slower than this counts as harm. */
const DEFAULT_SLOW_MS = 500;
/** A timed check may notice a fault this long after its healing. Anything later is another matter. */
const LATE_SIGNAL_MS = 1000;

interface Harm {
  fault: RunEvent;
  affected: Set<number>;
  lost: Set<number>;
  lastEndMs: number;
}

/** A harmed request is put down to the last fault that began before it ended. */
export class RecoveryMeter implements Sink {
  private readonly harms: Harm[];
  private lastGoodEndMs = -Infinity;

  constructor(
    private readonly events: RunEvent[],
    private readonly slowMs = DEFAULT_SLOW_MS,
  ) {
    this.harms = events
      .filter(({ kind }) => kind === 'fault')
      .sort((a, b) => a.timeMs - b.timeMs)
      .map((fault) => ({ fault, affected: new Set(), lost: new Set(), lastEndMs: -Infinity }));
  }

  sample({ user, startMs, endMs, fate, endsStep }: Sample): void {
    if (fate !== 'unserved' && endMs - startMs <= this.slowMs) {
      this.lastGoodEndMs = Math.max(this.lastGoodEndMs, endMs);
      return;
    }
    const harm = this.harms.findLast(({ fault }) => fault.timeMs <= endMs);
    if (!harm) return;
    harm.affected.add(user);
    if (fate === 'unserved' && endsStep) harm.lost.add(user);
    harm.lastEndMs = Math.max(harm.lastEndMs, endMs);
  }

  userEnd(): void {}

  finish(): Recovery[] {
    return this.harms.map(({ fault, affected, lost, lastEndMs }, index) => {
      const { timeMs, untilMs: healedMs = timeMs } = fault;
      const nextFaultMs = this.harms[index + 1]?.fault.timeMs ?? Infinity;
      const lastChanceMs = Math.max(healedMs, Math.min(healedMs + LATE_SIGNAL_MS, nextFaultMs));
      const [detection] = this.events
        .filter(({ kind }) => kind === 'switch' || kind === 'alert')
        .filter((event) => event.timeMs >= timeMs && event.timeMs < lastChanceMs)
        .sort((a, b) => a.timeMs - b.timeMs);
      return {
        fault: fault.label,
        timeMs,
        healedMs,
        detectMs: detection ? detection.timeMs - timeMs : null,
        detectedBy: detection?.label ?? null,
        recoverMs: this.lastGoodEndMs >= lastEndMs ? Math.max(0, lastEndMs - healedMs) : null,
        usersAffected: affected.size,
        usersLost: lost.size,
      };
    });
  }
}
