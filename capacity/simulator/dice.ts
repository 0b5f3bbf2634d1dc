import { draw } from '../../core/random.ts';
import type { Cost } from '../model.ts';

/** What a request's draws are for. Each depends on the request alone, so every fleet meets the same work. */
export const Purpose = {
  serviceTime: 0,
  secondNormal: 1,
  write: 2,
  cache: 3,
  ops: 4,
  key: 5,
  funnel: 6,
  dither: 7,
} as const;
const PURPOSES = 8;
/** No real time is exact. Exact ones would keep busy threads, and the retries that they refuse, in step for ever. */
const DITHER = 0.005;

/** The server's own randomness, apart from the draws that make the users. */
export class Dice {
  private readonly seed: number;

  constructor(seed: number) {
    this.seed = ~seed;
  }

  /** `turn` counts the user's requests. */
  roll(user: number, turn: number, purpose: number): number {
    return draw(this.seed, user, turn * PURPOSES + purpose);
  }

  chance(share: number, user: number, turn: number, purpose: number): boolean {
    return share >= 1 || (share > 0 && this.roll(user, turn, purpose) < share);
  }

  /** A factor near 1, with a mean of 1. */
  dither(user: number, turn: number): number {
    return 1 + DITHER * (2 * this.roll(user, turn, Purpose.dither) - 1);
  }

  /** This request's work over the mean. */
  workFactor({ distribution, variation }: Cost, user: number, turn: number): number {
    if (distribution === 'fixed') return 1;
    const exponential = -Math.log(this.roll(user, turn, Purpose.serviceTime));
    if (distribution === 'exponential') return exponential;
    const normal = Math.sqrt(2 * exponential) * Math.cos(2 * Math.PI * this.roll(user, turn, Purpose.secondNormal));
    const logVariance = Math.log1p(variation ** 2);
    return Math.exp(normal * Math.sqrt(logVariance) - logVariance / 2);
  }
}
