import { hashShare } from '../hash.ts';
import { noteFailure } from '../jobs.ts';
import type { Parts } from '../parts.ts';
import { openStrategy, type Strategy } from '../strategies/strategies.ts';
import { type Answer, isWin } from './answer.ts';
import { decisions } from './booker.ts';
import type { Sale } from './sale.ts';

const decidedByGateway = decisions('gateway');
const decidedInMemory = decisions('memory');

/** Sells one item. `buy` is the hot path: each layer answers what it can prove, and passes on the rest. */
export class Seller {
  readonly strategy: Strategy;

  constructor(
    readonly sale: Sale,
    private readonly parts: Parts,
  ) {
    this.strategy = openStrategy(sale, parts, (answers) => this.afterDeciding(answers));
  }

  buy(buyer: string): Answer | Promise<Answer> {
    const { sale } = this;
    const { gateway, localCache, isolation, settings, stores } = this.parts;
    const { startsAtMs, funnelShare } = sale.terms;

    // The funnel is a function of the sale and the buyer, so clicking again, anywhere, changes nothing.
    const isTurnedAway = funnelShare < 1 && hashShare(sale.id + buyer) >= funnelShare;
    if (isTurnedAway || !gateway.allowsBuyer(buyer)) {
      decidedByGateway.value++;
      return isTurnedAway ? 'turned_away' : 'busy';
    }

    if (settings.layeredValidation) {
      if (startsAtMs !== null && stores.clock.isSurelyBefore(startsAtMs)) {
        decidedInMemory.value++;
        return 'not_started';
      }
      // A bare sold-out flag would tell a winner who clicks again that it lost.
      const winners = localCache.finalWinners(sale);
      if (winners) {
        decidedInMemory.value++;
        const orderId = winners.get(buyer);
        return orderId ? { orderId, isRepeat: true } : sale.finalRefusal();
      }
    }

    isolation.watch(sale);
    return this.strategy.buy(buyer);
  }

  private async afterDeciding(answers: Map<string, Answer>): Promise<void> {
    const { mergedUpdates, orders, settings, stores } = this.parts;
    let newWins = 0;
    for (const answer of answers.values()) if (isWin(answer) && !answer.isRepeat) newWins++;
    mergedUpdates.touch(this.sale.terms.productId, newWins);
    if (settings.orderFallback) return;

    // With no fallback, a win is not told until the order database has it.
    const committedAtMs = stores.clock.nowMs();
    const wins = [...answers].flatMap(([buyer, answer]) =>
      isWin(answer) ? [{ itemId: this.sale.id, buyer, orderId: answer.orderId, committedAtMs }] : [],
    );
    await orders.place(wins).catch((error) => {
      noteFailure('placing orders', error);
      for (const { buyer } of wins) answers.set(buyer, 'unknown');
    });
  }
}
