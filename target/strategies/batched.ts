import { noteFailure } from '../jobs.ts';
import type { Parts } from '../parts.ts';
import { answerAll, answerToFailure, type Decide } from '../sale/answer.ts';
import type { Sale } from '../sale/sale.ts';
import type { StockTaker } from './strategies.ts';

/** The default. Redis admits and the database decides, so nothing that happens to Redis can oversell. */
export function batched(sale: Sale, { booker, redisGate, saleSwitch }: Parts): StockTaker {
  const book: Decide = (buyers) =>
    booker.book(sale, buyers).catch((error) => answerAll(buyers, answerToFailure(error)));
  if (!redisGate) return { decide: book };
  const gate = redisGate.open(sale);

  const decide: Decide = async (buyers) => {
    if (saleSwitch.isTripped) {
      if (!saleSwitch.fallsBack) return answerAll(buyers, 'paused');
      const allowed = buyers.filter(() => saleSwitch.allowsFallback());
      return allowed.length > 0 ? book(allowed) : new Map();
    }

    const { answers, admitted, settle } = await gate.admit(buyers);
    if (admitted.length === 0) return answers;

    const decided = await book(admitted);
    // The answers do not wait for Redis: a lease that is never settled runs out, and repair adds the winners.
    settle(decided).catch((error) => noteFailure('settling a lease', error));
    for (const [buyer, answer] of answers) decided.set(buyer, answer);
    return decided;
  };
  return { decide, warmUp: () => gate.copyWinners() };
}
