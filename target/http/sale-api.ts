import { BUYER_HEADER, OUTCOME_STATUS, paths } from '../contract.ts';
import { isBuyerId } from '../ids.ts';
import { noteFailure } from '../jobs.ts';
import { type Answer, isWin } from '../sale/answer.ts';
import type { Sales } from '../sale/sales.ts';
import type { Seller } from '../sale/seller.ts';
import type { LeanRoutes } from './lean-routes.ts';
import { answers, buyerHeader } from './openapi.ts';
import { BAD_BUYER, encodeAnswer, type Encoded, NO_SALE, purchases } from './responses.ts';

function tell(answer: Answer): Encoded {
  purchases(isWin(answer) ? 'won' : answer).value++;
  return encodeAnswer(answer);
}

function buy(seller: Seller, buyer: string): Encoded | Promise<Encoded> {
  const answer = seller.buy(buyer);
  return answer instanceof Promise ? answer.then(tell) : tell(answer);
}

export function addSaleApi(routes: LeanRoutes, sales: Sales): void {
  // A series that is there from the start shows its first increase.
  for (const outcome of Object.keys(OUTCOME_STATUS)) purchases(outcome);

  routes.add({
    name: 'purchase',
    method: 'POST',
    url: paths.orders(':id'),
    docs: { tags: ['sale'], summary: 'Try to buy one unit. Safe to repeat', headers: buyerHeader, response: answers },
    answer(id, { headers }) {
      const buyer = headers[BUYER_HEADER];
      if (!isBuyerId(buyer)) return BAD_BUYER;
      const seller = sales.known(id);
      if (seller) return buy(seller, buyer);
      return sales.find(id).then(
        (found) => (found ? buy(found, buyer) : NO_SALE),
        (error) => {
          noteFailure('loading a sale', error);
          return tell('busy');
        },
      );
    },
  });
}
