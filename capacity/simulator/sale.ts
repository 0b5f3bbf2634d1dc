// What each request is told. The mix changes by itself: not started, then wins while stock lasts, then sold out.
import type { Answer } from '../answers.ts';
import { Purpose } from './dice.ts';
import type { Request } from './request.ts';
import type { World } from './world.ts';

const STORE_ERROR: Answer = {
  outcome: 'http_500',
  fate: 'unserved',
  status: 500,
  cost: { serviceMs: 0, distribution: 'fixed', variation: 1, cpuMs: 0, dbMs: 0, redisOps: 0 },
};

export class Sale {
  /** Units that no buyer holds. */
  unitsLeft: number;
  orders = 0;

  constructor(private readonly world: World) {
    this.unitsLeft = Math.ceil(world.model.stock * world.share);
  }

  decide(request: Request): void {
    const { model, clock, dice } = this.world;
    const { user, turn } = request;
    const { answers, isPurchase } = request.step;
    const writesByChance = model.writeShare !== null && dice.chance(model.writeShare, user.id, turn, Purpose.write);

    if (clock.nowMs < model.opensAtMs) request.answer = answers.notStarted;
    else if (!isPurchase) {
      request.answer = writesByChance ? answers.won : this.unitsLeft > 0 ? answers.usual : answers.soldOut;
      request.writes = writesByChance;
    } else if (!dice.chance(model.funnelPassShare, user.id, 0, Purpose.funnel)) request.answer = answers.turnedAway;
    else if (user.holding === 'nothing' && this.unitsLeft === 0) request.answer = answers.soldOut;
    else {
      request.answer = answers.won;
      // Until the order is committed, a second click has to ask the database too.
      request.writes = model.writeShare === null ? user.holding !== 'order' : writesByChance;
      this.holdUnit(request);
    }
    if (request.writes) this.world.counts.writes++;
  }

  commit({ user, step }: Request): void {
    if (!step.isPurchase || user.holding === 'order') return;
    user.holding = 'order';
    this.orders++;
  }

  /** A store failed the request. A unit that no other request of the buyer may yet commit goes back on sale. */
  fail(request: Request): void {
    const { user, step } = request;
    if (
      step.isPurchase &&
      request.answer === step.answers.won &&
      --user.attemptsToBuy === 0 &&
      user.holding === 'unit'
    ) {
      user.holding = 'nothing';
      this.unitsLeft++;
    }
    if (request.writes && request.call) this.world.counts.lostWrites++;
    request.answer = STORE_ERROR;
    request.writes = false;
  }

  private holdUnit({ user }: Request): void {
    user.attemptsToBuy++;
    if (user.holding !== 'nothing') return;
    user.holding = 'unit';
    this.unitsLeft--;
  }
}
