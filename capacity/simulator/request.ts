import type { Answer } from '../answers.ts';
import type { Call } from './call.ts';
import type { Sleeper } from './clock.ts';
import type { Connection } from './connector.ts';
import type { InLine } from './line.ts';
import type { PlayedStep, User } from './user.ts';

/** The server's side of one attempt. It runs to its end whether or not the client is still there. */
export class Request implements Sleeper, InLine<Request> {
  ahead: Request | null = null;
  behind: Request | null = null;
  /** null once the client has timed out. */
  call: Call | null = null;
  user!: User;
  step!: PlayedStep;
  connection!: Connection;
  turn = 0;
  answer!: Answer;
  /** What it is doing until it next wakes. */
  stage: 'computing' | 'waiting' | 'inDatabase' = 'waiting';
  /** Whether it locks the hot row. */
  writes = false;
  cpuLeftMs = 0;
  /** Time that holds the thread but no core: the rest of the service time, and Redis. */
  waitMs = 0;
  /** When it asked for a database connection. */
  askedMs = 0;

  begin(call: Call, connection: Connection): this {
    this.connection = connection;
    this.writes = false;
    this.call = call;
    this.user = call.user;
    this.step = call.step;
    this.turn = call.user.turns++;
    this.answer = call.step.answers.usual;
    return (call.request = this);
  }

  wake(): void {
    this.user.server.resume(this);
  }
}
