import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance, FastifyRequest, HTTPMethods } from 'fastify';
import * as z from 'zod';
import { paths } from '../contract.ts';
import { isId } from '../ids.ts';
import type { Parts } from '../parts.ts';
import { readLedger } from '../sale/ledger.ts';
import type { Sales } from '../sale/sales.ts';
import type { Seller } from '../sale/seller.ts';
import { check, STRATEGIES } from '../settings.ts';
import { failure, jsonSchema } from './openapi.ts';
import { RequestError } from './responses.ts';

const ORDERS_PER_PAGE = 1000;

const stock = z.int().min(0).max(1_000_000_000);
const name = z.string().trim().min(1).max(200);
const description = z.string().max(4000).default('');
const time = z.iso
  .datetime({ offset: true, error: 'must be ISO 8601 with a time zone, such as 2030-01-31T09:00:00Z' })
  .transform(Date.parse)
  .nullish()
  .transform((ms) => ms ?? undefined);

const newProduct = z.strictObject({ name, description, stock });
const newSale = z
  .strictObject({
    stock,
    name: name.default('Flash sale item'),
    description,
    startsAt: time,
    endsAt: time,
    strategy: z.enum(STRATEGIES).optional(),
  })
  .refine(({ startsAt = 0, endsAt = Infinity }) => startsAt < endsAt, 'endsAt must be after startsAt');

interface AdminRoute<Body extends z.ZodType> {
  summary: string;
  status?: number;
  body?: Body;
  query?: z.ZodType;
  answer(input: { id: string; body: z.output<Body>; query: unknown }): Promise<object>;
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
const badRequest = (problems: string): Error => new RequestError(400, problems);

export function addAdminApi(app: FastifyInstance, parts: Parts, sales: Sales, adminToken: string): void {
  const { catalogue, events, isolation, orders, saleSwitch, stores } = parts;

  // Before the body is read, and in constant time.
  async function onRequest({ headers }: FastifyRequest): Promise<void> {
    const token = /^bearer +(.*)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
    if (!timingSafeEqual(digest(token), digest(adminToken)))
      throw new RequestError(401, 'Send the admin token as "Authorization: Bearer TOKEN"');
  }

  function add<Body extends z.ZodType>(method: HTTPMethods, url: string, route: AdminRoute<Body>): void {
    const { summary, status = 200, body, query } = route;
    const schema = {
      tags: ['admin'],
      summary,
      security: [{ adminToken: [] }],
      ...(body && { body: jsonSchema(body) }),
      ...(query && { querystring: jsonSchema(query) }),
      response: { [status]: { description: 'Done', type: 'object' }, 401: failure('No valid token') },
    };
    app.route<{ Params: { id: string } }>({
      method,
      url,
      onRequest,
      config: { swaggerTransform: () => ({ url, schema }) },
      async handler(request, reply) {
        const input = {
          id: request.params.id,
          query: request.query,
          body: body && check(body, request.body, badRequest),
        };
        return reply.code(status).send(await route.answer(input as Parameters<typeof route.answer>[0]));
      },
    });
  }

  async function sellerOf(id: string): Promise<Seller> {
    const seller = await sales.find(id);
    if (!seller) throw new RequestError(404, 'There is no such sale');
    return seller;
  }

  add('POST', paths.sales, {
    summary: 'Create a sale and warm it up: { id, productId }',
    status: 201,
    body: newSale,
    answer: ({ body }) => sales.create(body),
  });
  add('POST', paths.products, {
    summary: 'Create an ordinary product: { id }',
    status: 201,
    body: newProduct,
    answer: async ({ body }) => ({ id: await catalogue.add({ ...body, saleId: null }) }),
  });
  add('GET', paths.ledger(':id'), {
    summary: 'What the databases hold for a sale, for the audit',
    answer: async ({ id }) => readLedger((await sellerOf(id)).sale, stores, orders, saleSwitch),
  });
  add('GET', paths.stock(':id'), {
    summary: 'The stock left, fresh from the database: { stock, left }',
    async answer({ id }) {
      const { sale } = await sellerOf(id);
      return { stock: sale.terms.stock, left: sale.terms.stock - (await sale.readStock()).sold };
    },
  });
  add('POST', paths.warmUp(':id'), {
    summary: 'Warm a sale up again. Harmless in mid-sale',
    async answer({ id }) {
      await sales.warmUp(await sellerOf(id));
      return { id };
    },
  });
  add('POST', paths.isolate(':id'), {
    summary: 'Move a sale to the hot database now',
    async answer({ id }) {
      const { sale } = await sellerOf(id);
      if (!isolation.isOn) throw new RequestError(409, 'Isolation is off, or there is no hot database');
      await isolation.move(sale.id);
      return { id };
    },
  });
  add('PUT', paths.saleSwitch, {
    summary: 'Pause or resume all sales. Nothing commits once a pause is answered',
    body: z.strictObject({ paused: z.boolean() }),
    async answer({ body }) {
      await saleSwitch.setPaused(body.paused);
      return body;
    },
  });
  add('GET', paths.events, {
    summary: 'The latest switch changes, alerts and moves of every process: { events }',
    answer: async () => ({ events: await events.list() }),
  });

  const page = z.object({
    after: z
      .string()
      .regex(/^[0-9a-f-]{0,40}$/, 'must be an order id')
      .default(''),
  });
  add('GET', paths.itemOrders(':id'), {
    summary: `Up to ${ORDERS_PER_PAGE} orders for a sale or a product, from the by-item index: { orders }`,
    query: page,
    async answer({ id, query }) {
      if (!isId(id)) throw new RequestError(404, 'There is no such item');
      return { orders: await orders.ofItem(id, check(page, query, badRequest).after, ORDERS_PER_PAGE) };
    },
  });
}
