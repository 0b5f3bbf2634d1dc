import { type Fate, Outcome } from '../../core/sample.ts';
import type { Sleeper } from './clock.ts';
import { resendSyn } from './handshake.ts';
import type { InLine } from './line.ts';
import type { Request } from './request.ts';
import type { PlayedStep, User } from './user.ts';

/** One click on a step: its attempts, retries and polls, until a final answer. */
export class Call implements Sleeper, InLine<Call> {
  ahead: Call | null = null;
  behind: Call | null = null;
  user!: User;
  step!: PlayedStep;
  dueMs = 0;
  /** When the current attempt began. */
  startMs = 0;
  /** The server's side of the current attempt, once its connection is made. */
  request: Request | null = null;
  /** Of the current attempt. A million calls may be waiting to connect, so this takes no object of its own. */
  droppedSyns = 0;
  private retries = 0;

  begin(user: User, step: PlayedStep): void {
    this.user = user;
    this.step = step;
    this.dueMs = user.world.clock.nowMs;
    this.retries = 0;
    this.send();
  }

  private send(): void {
    const { world } = this.user;
    this.startMs = world.clock.nowMs;
    world.awaited.join(this);
    this.user.server.connector.send(this);
  }

  /** The pause before a resent SYN, a retry or a poll is over. */
  wake(): void {
    if (this.droppedSyns > 0) resendSyn(this);
    else this.send();
  }

  get deadlineMs(): number {
    return this.startMs + this.user.world.model.client.timeoutMs;
  }

  timeOut(): void {
    const { request, user } = this;
    if (request) {
      request.call = null;
      user.hasLeftWork = true;
      if (request.writes) user.world.counts.lostWrites++;
    }
    this.finish(Outcome.timeout, 'unserved', 0);
  }

  finish(outcome: string, fate: Fate, status: number): void {
    const { user, step } = this;
    const { clock, model, awaited } = user.world;
    awaited.leave(this);
    this.request = null;
    this.droppedSyns = 0;
    let pauseMs = -1;
    if (fate === 'unserved') {
      if (this.retries++ < model.client.retries) pauseMs = model.client.backoffMs;
    } else if (step.poll?.while.includes(outcome)) {
      if (clock.nowMs + step.poll.everyMs - this.dueMs <= step.poll.forMs) pauseMs = step.poll.everyMs;
      else [outcome, fate] = [Outcome.pollTimeout, 'unserved'];
    }
    user.world.record(this, outcome, fate, status, pauseMs < 0);
    if (pauseMs >= 0) return clock.wakeAt(clock.nowMs + pauseMs, this);
    user.world.spareCalls.push(this);
    user.hear(step, outcome, fate);
  }
}
