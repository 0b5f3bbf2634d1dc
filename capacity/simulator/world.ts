// One run of the simulator: the users, the fleet and the stores, on one clock.
import { UsageError } from '../../core/errors.ts';
import { formatCount, plural } from '../../core/format.ts';
import { journeyPicker } from '../../core/random.ts';
import type { Fate, Sample, Sink, UserEnd } from '../../core/sample.ts';
import { Arrivals, expectedUsers, scaleStages } from '../../core/schedule.ts';
import { answersOf } from '../answers.ts';
import type { AppModel, Fleet, Model } from '../model.ts';
import { BOUNDLESS_APP } from '../system.ts';
import type { Call } from './call.ts';
import { Clock, TIE_MS } from './clock.ts';
import { Dice } from './dice.ts';
import { Line } from './line.ts';
import type { Request } from './request.ts';
import { Sale } from './sale.ts';
import { Server } from './server.ts';
import { Mysql, Redis } from './stores.ts';
import { type PlayedJourney, User } from './user.ts';

/** Each takes a few hundred bytes. */
const MAX_USERS_AT_ONCE = 5_000_000;
const EVENTS_AT_A_TIME = 20_000;

export class World {
  readonly clock = new Clock();
  readonly app: AppModel;
  readonly isPooled: boolean;
  readonly keepsConnections: boolean;
  /** The part of the fleet that is played. It gets that part of the users, the stock and each store's time. */
  readonly share: number;
  readonly expectedUsers: number;
  readonly dice: Dice;
  readonly sale: Sale;
  readonly redis: Redis | null;
  readonly mysql: Mysql | null;
  readonly servers: Server[];
  /** Attempts under way. All have the same timeout, so the first in line is the next to time out. */
  readonly awaited = new Line<Call>();
  readonly counts = {
    users: 0,
    unservedUsers: 0,
    stepsOverP99: 0,
    writes: 0,
    lostWrites: 0,
    droppedHandshakes: 0,
    rejectedRequests: 0,
    wastedRequests: 0,
  };
  // Finished ones are used again, which is quicker than making new ones.
  readonly spareUsers: User[] = [];
  readonly spareCalls: Call[] = [];
  readonly spareRequests: Request[] = [];
  private readonly p99LimitMs: number;
  private activeUsers = 0;
  private nextArrivalMs: number;
  private readonly arrivals: Arrivals;
  private readonly journeyOf: (user: number) => PlayedJourney;
  // The sink copies what it keeps, so one record of each kind serves the whole run.
  private readonly ended: UserEnd = { user: 0, journey: '', dueMs: 0, fate: 'served' };
  private readonly sample: Sample = {
    user: 0,
    step: '',
    dueMs: 0,
    startMs: 0,
    endMs: 0,
    lateMs: 0,
    status: 0,
    outcome: '',
    fate: 'served',
    endsStep: true,
  };

  constructor(
    readonly model: Model,
    fleet: Fleet,
    private readonly sink: Sink,
    playedServers = fleet.appServers,
  ) {
    this.app = model.app ?? BOUNDLESS_APP;
    this.keepsConnections = model.client.connection !== 'close';
    this.isPooled = model.client.connection === 'pooled';
    // The summary rounds a latency, so only one clearly over the limit counts.
    this.p99LimitMs = (model.slo.latencyMs.p99 ?? Infinity) * 1.001;
    this.share = playedServers / fleet.appServers;
    this.dice = new Dice(model.seed);
    this.sale = new Sale(this);
    this.redis = model.redis && new Redis(this, model.redis, fleet.redisNodes);
    this.mysql = model.mysql && new Mysql(this, model.mysql);
    this.servers = Array.from(
      { length: playedServers },
      (_, index) => new Server(this, Math.floor(index / this.share)),
    );
    const journeys = model.journeys.map((journey) => ({
      ...journey,
      steps: journey.steps.map((step) => ({ ...step, answers: answersOf(step, model) })),
    }));
    this.journeyOf = journeyPicker(model.seed, journeys);
    const { arrivals, stages } = model.traffic;
    this.expectedUsers = expectedUsers(stages) * this.share;
    this.arrivals = new Arrivals({ arrivals, stages: scaleStages(stages, this.share) }, model.seed);
    this.nextArrivalMs = this.arrivals.next();
  }

  get progress(): string {
    return `${formatCount(this.counts.users)} of about ${plural(this.expectedUsers, 'user')}`;
  }

  /** True once every user has come and gone. Servers may still be working for clients that left. */
  get isOver(): boolean {
    return this.nextArrivalMs === Infinity && this.activeUsers === 0;
  }

  /** Plays up to so many events, so that the caller can report progress or give up in between. */
  advance(events = EVENTS_AT_A_TIME): void {
    const { clock, awaited } = this;
    const { timeoutMs } = this.model.client;
    for (; events > 0 && !this.isOver; events--) {
      const deadlineMs = awaited.first ? awaited.first.startMs + timeoutMs : Infinity;
      const { nextMs } = clock;
      if (nextMs <= this.nextArrivalMs && nextMs < deadlineMs - TIE_MS) clock.wakeNext();
      else if (this.nextArrivalMs < deadlineMs - TIE_MS) this.arrive();
      else {
        clock.nowMs = deadlineMs;
        awaited.first!.timeOut();
      }
    }
    if (this.activeUsers > MAX_USERS_AT_ONCE) {
      throw new UsageError(
        'Over 5,000,000 users are waiting at once, which is past the limit. ' +
          'Simulate more servers, or divide both the traffic and the servers by the same number.',
      );
    }
  }

  record(call: Call, outcome: string, fate: Fate, status: number, endsStep: boolean): void {
    const { sample } = this;
    sample.user = call.user.id;
    sample.step = call.step.name;
    sample.dueMs = call.dueMs;
    sample.startMs = call.startMs;
    sample.endMs = this.clock.nowMs;
    sample.status = status;
    sample.outcome = outcome;
    sample.fate = fate;
    sample.endsStep = endsStep;
    this.sink.sample(sample);
    if (sample.endMs - sample.dueMs > this.p99LimitMs && endsStep && fate === 'served') this.counts.stepsOverP99++;
  }

  endUser(user: number, journey: string, dueMs: number, fate: Fate): void {
    const { ended } = this;
    ended.user = user;
    ended.journey = journey;
    ended.dueMs = dueMs;
    ended.fate = fate;
    this.sink.userEnd(ended);
    this.activeUsers--;
    if (fate === 'unserved') this.counts.unservedUsers++;
  }

  private arrive(): void {
    const id = this.counts.users++;
    this.activeUsers++;
    this.clock.nowMs = this.nextArrivalMs;
    this.nextArrivalMs = this.arrivals.next();
    (this.spareUsers.pop() ?? new User(this)).arrive(id, this.journeyOf(id));
  }
}
