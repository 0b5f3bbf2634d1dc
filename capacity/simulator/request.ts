import type { Answer } from '../answers.ts';
import type { Call } from './call.ts';
import type { Sleeper } from './clock.ts';
import type { Connection } from './connector.ts';
import type { InLine } from './line.ts';
import type { Server } from './server.ts';
import type { PlayedStep, User } from './user.ts';

/** The server's side of one attempt. It runs to its end whether or not the client is still there. */
export class Request implements Sleeper, InLine<Request> {
  ahead: Request | null = null;
  behind: Request | null = null;
  /** null once the client has timed out. */
  call: Call | null;
  readonly user: User;
  readonly step: PlayedStep;
  readonly turn: number;
  answer: Answer;
  /** What it is doing until it next wakes. */
  stage: 'computing' | 'waiting' | 'inDatabase' = 'waiting';
  /** Whether it locks the hot row. */
  writes = false;
  cpuLeftMs = 0;
  /** Time that holds the thread but no core: the rest of the service time, and Redis. */
  waitMs = 0;
  /** When it asked for a database connection. */
  askedMs = 0;

  constructor(
    private readonly server: Server,
    call: Call,
    readonly connection: Connection,
  ) {
    this.call = call;
    this.user = call.user;
    this.step = call.step;
    this.turn = call.user.turns++;
    this.answer = call.step.answers.usual;
    call.request = this;
  }

  wake(): void {
    this.server.resume(this);
  }
}
