import type { ServerResponse } from 'node:http';
import { OUTCOME_STATUS } from '../contract.ts';
import { counters } from '../metrics.ts';
import { type Answer, isWin, type Refusal } from '../sale/answer.ts';

export const purchases = counters('purchases', 'Answers to attempts to buy in a sale.', 'outcome');

/** A response that is ready to be written. Constant ones are encoded once. */
export interface Encoded {
  status: number;
  headers: string[];
  /** UTF-8, one character for each byte. */
  body: string;
}

export function encode(status: number, text: string, headers: string[] = [], type = 'application/json'): Encoded {
  const body = Buffer.byteLength(text) === text.length ? text : Buffer.from(text).toString('latin1');
  return { status, body, headers: ['content-type', type, 'content-length', `${body.length}`, ...headers] };
}

export function problem(status: number, error: string, headers?: string[]): Encoded {
  return encode(status, JSON.stringify({ error }), headers);
}

export const RETRY_SOON = ['retry-after', '1'];
export const NO_STORE = ['cache-control', 'no-store'];

const REFUSALS = Object.fromEntries(
  Object.entries(OUTCOME_STATUS).map(([outcome, status]) => [
    outcome,
    encode(status, JSON.stringify({ outcome, orderId: null }), status === 409 ? [] : RETRY_SOON),
  ]),
) as Record<Refusal, Encoded>;

export function encodeAnswer(answer: Answer): Encoded {
  if (!isWin(answer)) return REFUSALS[answer];
  // An order id is ASCII, and needs no escaping.
  const body = `{"outcome":"won","orderId":"${answer.orderId}"}`;
  const headers = ['content-type', 'application/json', 'content-length', `${body.length}`];
  return { status: answer.isRepeat ? 200 : OUTCOME_STATUS.won, headers, body };
}

export function write(response: ServerResponse & { _header?: unknown }, { status, headers, body }: Encoded): void {
  response.writeHead(status, headers);
  // `end(body)` sends two chunks through writev, which costs a sixth of a sold-out answer.
  // Node keeps the finished head as text until it is sent, so a body that is added to it leaves in one plain write.
  if (typeof response._header === 'string' && response.req.method !== 'HEAD') {
    response._header += body;
    response.end();
  } else response.end(body, 'latin1');
}

export const NO_SALE = problem(404, 'There is no such sale');
export const NO_PRODUCT = problem(404, 'There is no such product');
export const BAD_BUYER = problem(400, 'The x-buyer-id header must be 1 to 128 visible ASCII characters');

/** An error whose message is meant for the caller. */
export class RequestError extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}
