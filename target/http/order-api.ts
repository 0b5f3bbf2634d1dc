import * as z from 'zod';
import { BUYER_HEADER, paths } from '../contract.ts';
import { isBuyerId } from '../ids.ts';
import type { Parts } from '../parts.ts';
import type { Sales } from '../sale/sales.ts';
import type { LeanRoutes } from './lean-routes.ts';
import { answers, buyerHeader, described, failure } from './openapi.ts';
import { BAD_BUYER, encode, encodeAnswer, NO_PRODUCT, NO_STORE, problem } from './responses.ts';

/** A sale's order ids start with the sale's id. */
const ORDER_ID = /^(?:([0-9a-f]{16})-)?[0-9a-f]{1,16}$/;
const NO_ORDER = problem(404, 'This buyer has no such order');
const tags = ['orders'];

const shownOrder = z.object({
  orderId: z.string(),
  itemId: z.string(),
  committedAtMs: z.int(),
  source: z.enum(['replica', 'primary', 'booking']),
});

export function addOrderApi(routes: LeanRoutes, { catalogue, gateway, replicaReads }: Parts, sales: Sales): void {
  routes.add({
    name: 'product_order',
    method: 'POST',
    url: paths.productOrders(':id'),
    docs: {
      tags,
      summary: 'Order an ordinary product. Each call is a new order',
      headers: buyerHeader,
      response: answers,
    },
    async answer(id, { headers }) {
      const buyer = headers[BUYER_HEADER];
      if (!isBuyerId(buyer)) return BAD_BUYER;
      const answer = gateway.allowsBuyer(buyer) ? await catalogue.order(id, buyer) : 'busy';
      return answer ? encodeAnswer(answer) : NO_PRODUCT;
    },
  });

  routes.add({
    name: 'order',
    method: 'GET',
    url: paths.order(':id'),
    docs: {
      tags,
      summary: "One of the buyer's own orders",
      headers: buyerHeader,
      response: { 200: described('The order', shownOrder), 404: failure('This buyer has no such order') },
    },
    async answer(id, { headers }) {
      const buyer = headers[BUYER_HEADER];
      if (!isBuyerId(buyer)) return BAD_BUYER;
      if (!gateway.allowsBuyer(buyer)) return encodeAnswer('busy');
      const match = ORDER_ID.exec(id);
      if (!match) return NO_ORDER;
      const seller = await sales.find(match[1] ?? '');
      const order = await replicaReads.find(buyer, id, seller?.sale);
      return order ? encode(200, JSON.stringify(order), NO_STORE) : NO_ORDER;
    },
  });
}
