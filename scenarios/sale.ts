// The requests of the reference service, from which the catalogue's journeys are made.
import type { ConfigInput } from '../core/config/file.ts';
import type { Chore, StepInput } from '../core/config/journeys.ts';
import { BUYER_HEADER, OUTCOME_STATUS, paths, type SaleOutcome } from '../target/contract.ts';

type ChoreInput = NonNullable<ConfigInput['setup']>[number];

export const ADMIN_TOKEN_VARIABLE = 'STAMPEDE_ADMIN_TOKEN';
export const ledgerPath = paths.ledger;
export type { SaleLedger } from '../target/contract.ts';

const ADMIN = { authorization: `Bearer {{env.${ADMIN_TOKEN_VARIABLE}}}` };
const BUYER = 'u{{user}}';

export interface SaleSetup {
  /** The variable that takes the sale's id. Its product's id goes to this name followed by `Product`. */
  variable?: string;
  stock?: number;
  /** From the start of the load. */
  opensMs?: number | undefined;
  closesMs?: number | undefined;
}

export function createSale({ variable = 'sale', stock, opensMs, closesMs }: SaleSetup = {}): ChoreInput {
  const at = (timeMs: number): string => `{{isoAt(${Math.round(timeMs)})}}`;
  return {
    name: 'create a sale',
    method: 'POST',
    path: paths.sales,
    headers: ADMIN,
    json: {
      stock: stock ?? '{{stock}}',
      ...(opensMs !== undefined && { startsAt: at(opensMs) }),
      ...(closesMs !== undefined && { endsAt: at(closesMs) }),
    },
    extract: { [variable]: 'id', [`${variable}Product`]: 'productId' },
  };
}

export interface ReferenceSale {
  variable: string;
  opensMs: number | null;
  closesMs: number | null;
}

/** The sales that a set-up makes with `createSale`. A config that has one is meant for the reference service. */
export function referenceSales(setup: Chore[]): ReferenceSale[] {
  const offsetMs = (template: unknown): number | null => {
    const digits = /isoAt\((-?\d+)\)/.exec(String(template))?.[1];
    return digits === undefined ? null : Number(digits);
  };
  return setup.flatMap(({ path, headers, json, extract }) => {
    const variable = Object.keys(extract).find((name) => extract[name] === 'id');
    if (path !== paths.sales || headers.authorization !== ADMIN.authorization || !variable) return [];
    const { startsAt, endsAt } = (json ?? {}) as Record<string, unknown>;
    return [{ variable, opensMs: offsetMs(startsAt), closesMs: offsetMs(endsAt) }];
  });
}

export const createOrdinaryProduct: ChoreInput = {
  name: 'create a product',
  method: 'POST',
  path: paths.products,
  headers: ADMIN,
  json: { name: 'Ordinary product', stock: 1_000_000_000 },
  extract: { ordinaryProduct: 'id' },
};

const answers = (outcome: SaleOutcome): { status: number; json: { outcome: string } } => ({
  status: OUTCOME_STATUS[outcome],
  json: { outcome },
});

export function buy(variable = 'sale'): StepInput {
  return {
    name: 'buy',
    method: 'POST',
    path: paths.orders(`{{${variable}}}`),
    headers: { [BUYER_HEADER]: BUYER },
    claim: { buyer: BUYER, item: `{{${variable}}}`, orderId: 'orderId' },
    outcomes: {
      sold_out: answers('sold_out'),
      won: { ...answers('won'), status: [OUTCOME_STATUS.won, 200] },
      not_started: answers('not_started'),
      ended: answers('ended'),
      turned_away: answers('turned_away'),
      busy: { status: OUTCOME_STATUS.busy, served: false },
      paused: { ...answers('paused'), served: false },
      unknown: { ...answers('unknown'), served: false },
    },
  };
}

const OK = { ok: { status: 200 } };

export const readPage: StepInput = { name: 'page', path: paths.page('{{sale}}'), outcomes: OK };
export const readProduct: StepInput = { name: 'product', path: paths.product('{{saleProduct}}'), outcomes: OK };
export const readStatus: StepInput = { name: 'status', path: paths.status('{{sale}}'), outcomes: OK };

export const orderOrdinary: StepInput = {
  name: 'ordinary order',
  method: 'POST',
  path: paths.productOrders('{{ordinaryProduct}}'),
  headers: { [BUYER_HEADER]: BUYER },
  outcomes: { ordered: { status: 201 } },
};

export function withAgent(userAgent: string, steps: StepInput[]): StepInput[] {
  return steps.map((step) => ({ ...step, headers: { ...step.headers, 'user-agent': userAgent } }));
}
