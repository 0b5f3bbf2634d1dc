// The sale's HTTP API, as far as scenarios rely on it. This file imports nothing.

export const BUYER_HEADER = 'x-buyer-id';

/** Routes, from their parameters. */
export const paths = {
  health: '/health',
  metrics: '/metrics',
  /** POST `NewSale`, with the bearer token: 201 `{ id, productId }`, warmed up. */
  sales: '/admin/sales',
  /** GET, with the bearer token: `SaleLedger`. */
  ledger: (saleId: string): string => `/admin/sales/${saleId}/ledger`,
  /** POST `{ name, stock }`, with the bearer token: 201 `{ id }`, an ordinary product. */
  products: '/admin/products',
  /** GET: the sale page, as HTML. */
  page: (saleId: string): string => `/sales/${saleId}/page`,
  /** GET: the window and the stock left. */
  status: (saleId: string): string => `/sales/${saleId}`,
  /** POST, with the buyer header and no body: `{ outcome, orderId }`. */
  orders: (saleId: string): string => `/sales/${saleId}/orders`,
  /** GET: the product's text. */
  product: (productId: string): string => `/products/${productId}`,
  /** POST, with the buyer header and no body: 201, an ordinary order. */
  productOrders: (productId: string): string => `/products/${productId}/orders`,
  /** GET, with `?q=`. */
  search: '/search',
  /** GET, with the buyer header: that buyer's order. */
  order: (orderId: string): string => `/orders/${orderId}`,
  ready: '/ready',
  openApi: '/openapi.json',
  /** PUT `{ paused }`, with the bearer token: stops or resumes all sales. */
  saleSwitch: '/admin/switch',
  /** GET, with the bearer token: `{ events: ServiceEvent[] }`, from every process. */
  events: '/admin/events',
  /** GET, with the bearer token: `{ stock, left }`, fresh from the database. */
  stock: (saleId: string): string => `/admin/sales/${saleId}/stock`,
  /** POST, with the bearer token. */
  warmUp: (saleId: string): string => `/admin/sales/${saleId}/warm-up`,
  /** POST, with the bearer token: moves the sale to the hot database. */
  isolate: (saleId: string): string => `/admin/sales/${saleId}/isolate`,
  /** GET, with the bearer token: a page of the orders for a sale or a product. */
  itemOrders: (itemId: string): string => `/admin/items/${itemId}/orders`,
};

/** The status of each answer to an attempt to buy. A repeated win is 200. */
export const OUTCOME_STATUS = {
  won: 201,
  sold_out: 409,
  not_started: 409,
  ended: 409,
  turned_away: 409,
  busy: 429,
  paused: 503,
  unknown: 503,
} as const;

export type SaleOutcome = keyof typeof OUTCOME_STATUS;

export interface NewSale {
  stock: number;
  /** ISO 8601. Without them the sale is open now. */
  startsAt?: string;
  endsAt?: string;
}

/** What the databases hold for a sale, read past every cache. Times are Unix ms on the database's clock. */
export interface SaleLedger {
  stock: number;
  /** The count that the strategy keeps in the database, or null if it keeps none. */
  sold: number | null;
  startsAtMs: number | null;
  endsAtMs: number | null;
  pauses: { fromMs: number; untilMs: number | null }[];
  bookings: { orderId: string; buyer: string; committedAtMs: number }[];
  orders: { orderId: string; buyer: string }[];
  /** Bookings that have not reached the order database yet. The audit waits for 0. */
  backlog: number;
}

/** It may be seconds old. Only an attempt to buy decides. */
export interface SaleStatus {
  id: string;
  productId: string;
  state: 'not_started' | 'open' | 'paused' | 'sold_out' | 'ended';
  stock: number;
  left: number;
  startsAtMs: number | null;
  endsAtMs: number | null;
  nowMs: number;
}

export interface ServiceEvent {
  /** Unix ms on the database's clock. */
  atMs: number;
  kind: 'switch' | 'alert' | 'move';
  name: string;
  /** True when a switch stops sales or an alert is raised, and false when that ends. */
  active: boolean;
  detail: string;
}
