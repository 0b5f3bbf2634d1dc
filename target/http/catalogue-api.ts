import * as z from 'zod';
import { paths, type SaleStatus } from '../contract.ts';
import type { ProductText } from '../mechanisms/catalogue.ts';
import { StaticContent } from '../mechanisms/static-content.ts';
import type { Parts } from '../parts.ts';
import type { Sales } from '../sale/sales.ts';
import type { Seller } from '../sale/seller.ts';
import type { LeanRoutes } from './lean-routes.ts';
import { described, failure, jsonSchema, product, saleStatus } from './openapi.ts';
import { encode, type Encoded, NO_PRODUCT, NO_SALE, NO_STORE, problem } from './responses.ts';

const MAX_QUERY_LENGTH = 200;
const BAD_QUERY = problem(400, `q may have at most ${MAX_QUERY_LENGTH} characters`);
const tags = ['catalogue'];

function encodeStatus(status: SaleStatus): Encoded {
  return encode(200, JSON.stringify(status), NO_STORE);
}

export function addCatalogueApi(routes: LeanRoutes, { catalogue, localCache, settings }: Parts, sales: Sales): void {
  const content = new StaticContent(settings.staticCaching);
  const showProduct = (text: ProductText | undefined): Encoded => (text ? content.product(text) : NO_PRODUCT);
  const showStatus = (seller: Seller | undefined): Encoded | Promise<Encoded> => {
    if (!seller) return NO_SALE;
    const status = localCache.status(seller.sale);
    return status instanceof Promise ? status.then(encodeStatus) : encodeStatus(status);
  };

  routes.add({
    name: 'status',
    method: 'GET',
    url: paths.status(':id'),
    docs: {
      tags,
      summary: "A sale's window and the stock left",
      response: { 200: described('It may be seconds old', saleStatus), 404: failure('No such sale') },
    },
    answer(id) {
      const seller = sales.known(id);
      return seller ? showStatus(seller) : sales.find(id).then(showStatus);
    },
  });

  routes.add({
    name: 'product',
    method: 'GET',
    url: paths.product(':id'),
    docs: {
      tags,
      summary: "A product's text",
      response: { 200: described('Cacheable', product), 404: failure('No such product') },
    },
    answer(id) {
      const text = catalogue.cached(id);
      return text ? showProduct(text) : catalogue.load(id).then(showProduct);
    },
  });

  routes.add({
    name: 'page',
    method: 'GET',
    url: paths.page(':id'),
    docs: {
      tags,
      summary: 'The sale page',
      produces: ['text/html'],
      response: { 200: described('Cacheable', z.string()) },
    },
    async answer(id) {
      const productId = (await sales.find(id))?.sale.terms.productId;
      const text = productId && (catalogue.cached(productId) ?? (await catalogue.load(productId)));
      return text ? content.page(text) : NO_SALE;
    },
  });

  routes.add({
    name: 'search',
    method: 'GET',
    url: paths.search,
    docs: {
      tags,
      summary: 'Products whose name starts with the words',
      querystring: jsonSchema(z.object({ q: z.string().max(MAX_QUERY_LENGTH).optional() })),
      response: { 200: described('At most 20', z.object({ products: z.array(product) })), 400: failure('A bad query') },
    },
    async answer(_, { url = '' }) {
      const q = new URL(url, 'http://service').searchParams.get('q') ?? '';
      if (q.length > MAX_QUERY_LENGTH) return BAD_QUERY;
      return encode(200, JSON.stringify({ products: await catalogue.search(q) }), NO_STORE);
    },
  });
}
