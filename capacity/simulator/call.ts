import { type Fate, Outcome } from '../../core/sample.ts';
import type { Sleeper } from './clock.ts';
import { Purpose } from './dice.ts';
import { dataResendMs, synResendMs } from './kernel.ts';
import type { InLine } from './line.ts';
import type { Request } from './request.ts';
import type { PlayedStep, User } from './user.ts';

/** A client's timer fires up to this late. Exact timers would lock retries in step with a fixed service time. */
const TIMER_RESOLUTION_MS = 1;

/** One click on a step: its attempts, retries and polls, until a final answer. */
export class Call implements Sleeper, InLine<Call> {
  ahead: Call | null = null;
  behind: Call | null = null;
  /** When the current attempt began. */
  startMs: number;
  /** The server's side of the current attempt, once its connection is made. */
  request: Request | null = null;
  /** What the call does when it next wakes. */
  private next: 'send' | 'resendSyn' | 'resendData' = 'send';
  private resends = 0;
  private retries = 0;

  constructor(
    readonly user: User,
    readonly step: PlayedStep,
    readonly dueMs: number,
  ) {
    this.startMs = dueMs;
  }

  send(): void {
    const { world } = this.user;
    this.startMs = world.clock.nowMs;
    world.awaited.join(this);
    if (world.serverOf(this.user).connector.send(this)) return;
    this.next = 'resendSyn';
    this.resends = 0;
    this.resendLater();
  }

  wake(): void {
    if (this.next === 'send') return this.send();
    const { connector } = this.user.world.serverOf(this.user);
    const sharesOpening = this.next === 'resendSyn' && connector.hadRoomAtThisTick();
    if (connector.connect(this)) return;
    if (sharesOpening) {
      // The SYN was answered but the last ACK was dropped, so the client thinks that it is connected.
      this.next = 'resendData';
      this.resends = 0;
    }
    this.resendLater();
  }

  timeOut(): void {
    if (this.request) this.request.call = null;
    this.finish(Outcome.timeout, 'unserved', 0);
  }

  finish(outcome: string, fate: Fate, status: number): void {
    const { user, step } = this;
    const { clock, model, awaited, dice } = user.world;
    awaited.leave(this);
    this.request = null;
    let pauseMs = -1;
    if (fate === 'unserved') {
      if (this.retries++ < model.client.retries) pauseMs = model.client.backoffMs;
    } else if (step.poll?.while.includes(outcome)) {
      this.retries = 0;
      if (clock.nowMs + step.poll.everyMs - this.dueMs <= step.poll.forMs) pauseMs = step.poll.everyMs;
      else fate = 'unserved';
    }
    user.world.record(this, outcome, fate, status, pauseMs < 0);
    if (pauseMs < 0) return user.hear(step, outcome, fate);
    this.next = 'send';
    const lateMs = TIMER_RESOLUTION_MS * dice.roll(user.id, user.turns++, Purpose.timer);
    clock.wakeAt(clock.nowMs + pauseMs + lateMs, this);
  }

  private resendLater(): void {
    const { clock, model, app } = this.user.world;
    const resendMs =
      this.next === 'resendSyn'
        ? synResendMs(clock.nowMs, this.resends++, app.synRetries)
        : dataResendMs(clock.nowMs, this.resends++);
    if (resendMs < this.startMs + model.client.timeoutMs) clock.wakeAt(resendMs, this);
  }
}
