// The shapes in the OpenAPI description.
import * as z from 'zod';
import { BUYER_HEADER, OUTCOME_STATUS } from '../contract.ts';

export function jsonSchema(schema: z.ZodType): object {
  return z.toJSONSchema(schema, { io: 'input', target: 'openapi-3.0' });
}

export function described(description: string, schema: z.ZodType): object {
  return jsonSchema(schema.describe(description));
}

export function failure(description: string): object {
  return described(description, z.object({ error: z.string() }));
}

export const buyerHeader = jsonSchema(
  z.object({ [BUYER_HEADER]: z.string().min(1).max(128).describe('Visible ASCII, compared as bytes') }),
);

export const product = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  saleId: z.string().nullable(),
});

export const saleStatus = z.object({
  id: z.string(),
  productId: z.string(),
  state: z.enum(['not_started', 'open', 'paused', 'sold_out', 'ended']),
  stock: z.int(),
  left: z.int(),
  startsAtMs: z.int().nullable(),
  endsAtMs: z.int().nullable(),
  nowMs: z.int(),
});

function outcomes(status: number, description: string): object {
  const names = Object.entries(OUTCOME_STATUS).flatMap(([outcome, code]) => (code === status ? [outcome] : []));
  return described(description, z.object({ outcome: z.enum(names), orderId: z.string().nullable() }));
}

export const answers = {
  200: outcomes(201, 'This buyer had won already'),
  201: outcomes(201, 'Won, and durable'),
  400: failure('The buyer id is missing or malformed'),
  404: failure('No such item'),
  409: outcomes(409, 'This buyer has no order'),
  429: outcomes(429, 'This attempt did nothing. Try again'),
  503: outcomes(503, 'paused: this attempt did nothing. unknown: it may have committed'),
};
