import { type Fate, Outcome } from '../../core/sample.ts';
import type { Sleeper } from './clock.ts';
import type { InLine } from './line.ts';
import type { Request } from './request.ts';
import type { PlayedStep, User } from './user.ts';

/** One click on a step: its attempts, retries and polls, until a final answer. */
export class Call implements Sleeper, InLine<Call> {
  ahead: Call | null = null;
  behind: Call | null = null;
  /** When the current attempt began. */
  startMs: number;
  /** The server's side of the current attempt, once its connection is made. */
  request: Request | null = null;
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
    world.serverOf(this.user).connector.send(this);
  }

  /** The pause before a retry or a poll is over. */
  wake(): void {
    this.send();
  }

  get deadlineMs(): number {
    return this.startMs + this.user.world.model.client.timeoutMs;
  }

  timeOut(): void {
    if (this.request) this.request.call = null;
    this.finish(Outcome.timeout, 'unserved', 0);
  }

  finish(outcome: string, fate: Fate, status: number): void {
    const { user, step } = this;
    const { clock, model, awaited } = user.world;
    awaited.leave(this);
    this.request = null;
    let pauseMs = -1;
    if (fate === 'unserved') {
      if (this.retries++ < model.client.retries) pauseMs = model.client.backoffMs;
    } else if (step.poll?.while.includes(outcome)) {
      if (clock.nowMs + step.poll.everyMs - this.dueMs <= step.poll.forMs) pauseMs = step.poll.everyMs;
      else [outcome, fate] = [Outcome.pollTimeout, 'unserved'];
    }
    user.world.record(this, outcome, fate, status, pauseMs < 0);
    if (pauseMs < 0) return user.hear(step, outcome, fate);
    clock.wakeAt(clock.nowMs + pauseMs, this);
  }
}
