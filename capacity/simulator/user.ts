import { draw, Stream } from '../../core/random.ts';
import { type Fate, Outcome } from '../../core/sample.ts';
import type { Answers } from '../answers.ts';
import type { StepModel } from '../model.ts';
import { Call } from './call.ts';
import type { Sleeper } from './clock.ts';
import type { Connection } from './connector.ts';
import type { Server } from './server.ts';
import type { World } from './world.ts';

export interface PlayedStep extends StepModel {
  answers: Answers;
}

export interface PlayedJourney {
  name: string;
  weight: number;
  steps: PlayedStep[];
}

/** One arrival doing one journey, as the load drivers play it. */
export class User implements Sleeper {
  id = 0;
  server!: Server;
  /** A request that timed out may outlive the journey, so such a user is not used again. */
  hasLeftWork = false;
  /** What the sale holds for this user: a unit, and then a committed order. */
  holding: 'nothing' | 'unit' | 'order' = 'nothing';
  /** Requests that were let through to buy the unit, and have not failed. */
  attemptsToBuy = 0;
  isInRedis = false;
  /** Numbers the user's requests, for the dice. */
  turns = 0;
  /** With `keep-alive`, the connection that the last answer came on. */
  connection: Connection | null = null;
  private journey!: PlayedJourney;
  private arrivalMs = 0;
  private stepIndex = 0;
  private round = 0;
  private draws = 0;
  private clicksLeft = 0;
  private outcome = '';
  private fate: Fate = 'served';

  constructor(readonly world: World) {}

  arrive(id: number, journey: PlayedJourney): void {
    this.id = id;
    // Users are dealt to the servers in turn, as the load drivers deal them to several URLs.
    this.server = this.world.servers[id % this.world.servers.length]!;
    this.journey = journey;
    this.arrivalMs = this.world.clock.nowMs;
    this.holding = 'nothing';
    this.attemptsToBuy = this.turns = this.stepIndex = this.round = this.draws = 0;
    this.isInRedis = false;
    this.connection = null;
    this.outcome = '';
    this.fate = 'served';
    this.proceed();
  }

  /** Goes on to the next step that applies, after its think time. */
  private proceed(): void {
    const { steps } = this.journey;
    let step = steps[this.stepIndex];
    while (step?.when && this.round === 0 && !step.when.includes(this.outcome)) step = steps[++this.stepIndex];
    if (!step) return this.end();
    const { clock, model } = this.world;
    if (step.thinkMs) {
      const { minMs, maxMs } = step.thinkMs;
      const spreadMs = (maxMs - minMs) * draw(model.seed, this.id, Stream.firstOfUser + this.draws++);
      clock.wakeAt(clock.nowMs + minMs + spreadMs, this);
    } else this.wake();
  }

  wake(): void {
    const step = this.journey.steps[this.stepIndex]!;
    this.clicksLeft = step.clicks;
    this.outcome = '';
    for (let click = 0; click < step.clicks; click++) (this.world.spareCalls.pop() ?? new Call()).begin(this, step);
  }

  /** One click has had its final answer. */
  hear(step: StepModel, outcome: string, fate: Fate): void {
    if (this.outcome === '' || outcome === Outcome.won) this.outcome = outcome;
    if (fate !== 'served' && this.fate !== 'unserved') this.fate = fate;
    if (--this.clicksLeft > 0) return;
    if (this.fate !== 'served') return this.end();
    const repeats = ++this.round < step.times && (step.repeatWhile?.includes(this.outcome) ?? true);
    if (!repeats) {
      this.stepIndex++;
      this.round = 0;
    }
    this.proceed();
  }

  private end(): void {
    this.world.endUser(this.id, this.journey.name, this.arrivalMs, this.fate);
    if (!this.hasLeftWork) this.world.spareUsers.push(this);
  }
}
