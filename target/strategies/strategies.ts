import { HotRowQueue } from '../mechanisms/hot-row-queue.ts';
import type { Parts } from '../parts.ts';
import { type Answer, answerAll, answerToFailure, type Decide } from '../sale/answer.ts';
import type { Sale } from '../sale/sale.ts';
import { batched } from './batched.ts';
import { redisCounter } from './redis-counter.ts';
import { rowLock } from './row-lock.ts';

/** A way to take stock. */
export interface StockTaker {
  decide: Decide;
  /** Fills Redis from the database. */
  warmUp?(): Promise<void>;
}

export interface Strategy {
  buy(buyer: string): Promise<Answer>;
  warmUp(): Promise<void>;
}

/** Each strategy is a way to take stock, and perhaps a queue in front of it. */
function recipe(sale: Sale, parts: Parts): { taker: StockTaker; queue?: { batches: boolean; connections: number } } {
  switch (sale.terms.strategy) {
    case 'row-lock':
      return { taker: rowLock(sale, parts) };
    case 'app-queue':
      return { taker: rowLock(sale, parts), queue: { batches: false, connections: 2 } };
    case 'db-queue':
      // The calls wait in InnoDB's own queue for the row, so the next one starts without a round trip.
      return {
        taker: { decide: (buyers) => parts.booker.book(sale, buyers) },
        queue: { batches: false, connections: 4 },
      };
    case 'redis-counter':
      return { taker: redisCounter(sale, parts) };
    case 'batched':
      return { taker: batched(sale, parts), queue: { batches: true, connections: 1 } };
  }
}

/** `afterDeciding` sees each set of answers before the buyers do. */
export function openStrategy(
  sale: Sale,
  parts: Parts,
  afterDeciding: (answers: Map<string, Answer>) => Promise<void>,
): Strategy {
  const { taker, queue } = recipe(sale, parts);
  const warmUp = async (): Promise<void> => taker.warmUp?.();
  const decide: Decide = async (buyers) => {
    const answers = await taker.decide(buyers).catch((error) => answerAll(buyers, answerToFailure(error)));
    await afterDeciding(answers);
    return answers;
  };

  const options = parts.settings.hotRowQueue;
  if (!queue || !options) return { warmUp, buy: async (buyer) => (await decide([buyer])).get(buyer) ?? 'busy' };
  const hotRowQueue = new HotRowQueue(decide, {
    maxBatch: queue.batches ? options.maxBatch : 1,
    connections: options.connections ?? queue.connections,
    maxWaiting: options.maxWaiting ?? (queue.batches ? 10_000 : 1000),
    maxWaitMs: options.maxWaitMs,
  });
  return { warmUp, buy: (buyer) => hotRowQueue.join(buyer) };
}
