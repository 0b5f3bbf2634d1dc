import type { SaleOutcome } from '../contract.ts';
import { noteFailure } from '../jobs.ts';
import { didNothing } from '../stores/database.ts';

export interface Win {
  orderId: string;
  isRepeat: boolean;
}

export type Refusal = Exclude<SaleOutcome, 'won'>;
export type Answer = Win | Refusal;

/** Decides for distinct buyers of one sale. A buyer who is left out had nothing done, and may be tried again. */
export type Decide = (buyers: string[]) => Promise<Map<string, Answer>>;

export function isWin(answer: Answer | undefined): answer is Win {
  return typeof answer === 'object';
}

/** `busy` promises that nothing was done, so it needs proof. */
export function answerToFailure(error: unknown): Refusal {
  noteFailure('booking', error);
  return didNothing(error) ? 'busy' : 'unknown';
}

export function answerAll(buyers: string[], answer: Answer): Map<string, Answer> {
  return new Map(buyers.map((buyer) => [buyer, answer]));
}
