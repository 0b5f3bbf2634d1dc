import { setMaxListeners } from 'node:events';
import { type Fault, type Moment, splitKind } from '../../core/config/faults.ts';
import { messageOf } from '../../core/errors.ts';
import type { RunEvent } from '../../core/evidence.ts';
import { formatMs, plural } from '../../core/format.ts';
import type { Job } from '../../core/progress.ts';
import type { Check } from '../../core/verdict.ts';
import type { Stack } from '../stack/stack.ts';
import { builtInFault } from './built-in.ts';
import { commandStrike } from './command.ts';
import { lastUnit } from './last-unit.ts';
import { serviceEvents } from './service-admin.ts';
import type { FaultWindow, Strike } from './strike.ts';
import { pause, persist } from './waiting.ts';

export { checkFaults, faultableStack } from './requirements.ts';

const EVENTS_LIMIT_MS = 10_000;
const FIRST_ACT_LIMIT_MS = 10_000;

export interface FaultOptions extends Job {
  stack?: Stack | undefined;
  zeroEpochMs: number;
  saleIds: string[];
  opensMs: number | null;
  closesMs: number | null;
}

export interface FaultRecord {
  /** The faults, and the service's switch changes and alerts. */
  events: RunEvent[];
  checks: Check[];
}

function faultWindow(forMs: number, ended: AbortSignal): FaultWindow {
  return {
    hold: () => pause(forMs, ended),
    async repeat(everyMs, act) {
      await persist(FIRST_ACT_LIMIT_MS, act);
      const untilMs = Date.now() + forMs;
      await pause(everyMs, ended);
      while (Date.now() < untilMs && !ended.aborted) {
        await act().catch(() => {});
        await pause(everyMs, ended);
      }
    },
  };
}

class Timeline {
  private readonly ending = new AbortController();
  private readonly ended: AbortSignal;
  private readonly events: RunEvent[] = [];
  private readonly problems: string[] = [];
  /** The last fault on each part of the stack. The next waits for it, as a dead Redis cannot also be wiped. */
  private readonly turns = new Map<string, Promise<unknown>>();
  private readonly playing: Promise<void>[];
  private lastUnitSeen: Promise<void> | undefined;

  constructor(
    private readonly faults: Fault[],
    private readonly options: FaultOptions,
  ) {
    this.ended = AbortSignal.any([this.ending.signal, ...(options.signal ? [options.signal] : [])]);
    setMaxListeners(0, this.ended);
    this.playing = faults.map((fault, index) =>
      this.play(fault).catch((error: unknown) => {
        this.problems.push(`Fault ${index + 1} (${fault.name}): ${messageOf(error)}.`);
        options.progress?.say(this.problems.at(-1) as string);
      }),
    );
  }

  async heal(): Promise<FaultRecord> {
    this.ending.abort();
    await Promise.all(this.playing);
    const events = [...this.events, ...(await this.readServiceEvents())].sort((a, b) => a.timeMs - b.timeMs);
    if (this.faults.length === 0) return { events, checks: [] };
    const check: Check = {
      kind: 'validity',
      name: 'faults fired',
      verdict: this.problems.length > 0 ? 'inconclusive' : 'pass',
      message: this.problems.join(' ') || `${plural(this.faults.length, 'fault')} fired and healed.`,
    };
    return { events, checks: [check] };
  }

  private nowMs(): number {
    return Date.now() - this.options.zeroEpochMs;
  }

  private async play(fault: Fault): Promise<void> {
    const strike = this.arm(fault);
    await this.reach(fault.at);
    if (fault.kind === 'command') return this.strike(fault, strike);
    const { part } = splitKind(fault.kind);
    const turn = Promise.allSettled([this.turns.get(part)]).then(() => this.strike(fault, strike));
    this.turns.set(part, turn);
    return turn;
  }

  private arm(fault: Fault): Strike {
    if (fault.kind === 'command') return commandStrike(fault);
    const { stack, saleIds } = this.options;
    if (!stack) throw new Error('Stampede did not start this system');
    return builtInFault(fault.kind)({ fault, stack, saleIds, ended: this.ended });
  }

  private async reach({ anchor, offsetMs }: Moment): Promise<void> {
    const { stack, saleIds, opensMs, closesMs } = this.options;
    if (anchor === 'last-unit') {
      if (!stack || saleIds.length === 0) throw new Error('this run has no sale whose last unit could be seen');
      await (this.lastUnitSeen ??= lastUnit(stack, saleIds, this.ended));
      return pause(offsetMs, this.ended);
    }
    const anchorMs = { start: 0, opening: opensMs ?? 0, close: closesMs }[anchor];
    if (anchorMs === null) throw new Error('the sale has no close');
    await pause(anchorMs + offsetMs - this.nowMs(), this.ended);
  }

  private async strike(fault: Fault, strike: Strike): Promise<void> {
    if (this.ended.aborted) throw new Error('it never fired, since the load ended before it was due');
    const event: RunEvent = { timeMs: this.nowMs(), kind: 'fault', label: fault.name };
    this.events.push(event);
    this.options.progress?.say(`Fault at ${formatMs(event.timeMs)}: ${fault.name}`);
    await strike(faultWindow(fault.forMs, this.ended)).finally(() => (event.untilMs = this.nowMs()));
  }

  private async readServiceEvents(): Promise<RunEvent[]> {
    const { stack, zeroEpochMs, progress } = this.options;
    if (!stack) return [];
    const limitMs = this.faults.length > 0 ? EVENTS_LIMIT_MS : 0;
    return persist(limitMs, () => serviceEvents(stack, zeroEpochMs)).catch((error: unknown) => {
      progress?.say(`The service's switch changes and alerts could not be read: ${messageOf(error)}`);
      return [];
    });
  }
}

/** Plays the faults against the run's clock. `heal` ends them all, and must be called before the audit. */
export function startFaults(faults: Fault[] | undefined, options: FaultOptions): { heal(): Promise<FaultRecord> } {
  return new Timeline(faults ?? [], options);
}
