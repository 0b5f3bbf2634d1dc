import type { ConfigInput } from '../core/config/file.ts';
import type { JourneyInput } from '../core/config/journeys.ts';
import { durationMs } from '../core/config/units.ts';
import { buy, createOrdinaryProduct, createSale, orderOrdinary, readProduct, readStatus } from './sale.ts';
import { buyer, crawler, reader, repeatClicker, shoppers } from './shoppers.ts';

/** Rates as shares of the peak, so that one shape fits any size. */
type Shape = [fromShare: number, toShare: number, seconds: number][];

export interface Scenario {
  description: string;
  peakPerSecond: number;
  stock: number;
  shape: Shape;
  journeys: JourneyInput[];
  /** Left out: one sale. */
  setup?: ConfigInput['setup'];
  /** The sale opens as the second stage begins. Otherwise it is open from the start. */
  opensLate?: boolean;
  client?: ConfigInput['client'];
}

const steady = (seconds: number): Shape => [[1, 1, seconds]];

// prettier-ignore
const SPIKE: Shape = [[0.1, 0.1, 4], [1, 1, 3], [0.1, 0.1, 8]];

const ITEMS = Array.from({ length: 20 }, (_, rank) => `sale${rank + 1}`);

export const CATALOGUE: Record<string, Scenario> = {
  smoke: {
    description: 'A few users, to prove that everything is wired up',
    peakPerSecond: 10,
    stock: 10,
    shape: steady(3),
    journeys: [{ name: 'shopper', steps: [readProduct, readStatus, buy()] }],
  },
  'flash-sale': {
    description: 'Early arrivals, a burst at the opening and a decaying tail, from app, mobile web and PC',
    peakPerSecond: 1000,
    stock: 1000,
    // prettier-ignore
    shape: [[0.05, 0.2, 3], [1, 1, 2], [1, 0.35, 3], [0.35, 0.12, 3], [0.12, 0.04, 4]],
    journeys: shoppers,
    opensLate: true,
  },
  spike: {
    description: 'Ten times the load for a moment, then the recovery',
    peakPerSecond: 2000,
    stock: 3000,
    shape: SPIKE,
    journeys: [buyer],
  },
  step: {
    description: 'Five steps up to the peak, to see where latency turns',
    peakPerSecond: 2000,
    stock: 100_000,
    shape: [0.2, 0.4, 0.6, 0.8, 1].map((share) => [share, share, 4]),
    journeys: [buyer],
  },
  soak: {
    description: 'A steady load for ten minutes, to find leaks',
    peakPerSecond: 200,
    stock: 50_000,
    shape: steady(600),
    journeys: shoppers,
  },
  'hot-read': {
    description: 'Everyone reads one product and its stock',
    peakPerSecond: 1000,
    stock: 1000,
    shape: steady(10),
    journeys: [reader],
  },
  'hot-write': {
    description: 'Everyone buys one item, with stock enough for all',
    peakPerSecond: 1000,
    stock: 100_000,
    shape: steady(10),
    journeys: [buyer],
  },
  'many-items': {
    description: 'Twenty sales at once, each with the full stock, the nth with 1/n of the demand of the first',
    peakPerSecond: 1000,
    stock: 300,
    shape: steady(10),
    journeys: ITEMS.map((item, rank) => ({ name: `buyer of ${item}`, weight: 1 / (rank + 1), steps: [buy(item)] })),
    setup: ITEMS.map((variable) => createSale({ variable })),
  },
  'beside-orders': {
    description: 'A sale, with one user in ten placing an ordinary order',
    peakPerSecond: 1000,
    stock: 5000,
    shape: steady(10),
    journeys: [
      { ...buyer, weight: 9 },
      { name: 'ordinary customer', steps: [orderOrdinary] },
    ],
    setup: [createSale(), createOrdinaryProduct],
  },
  crawlers: {
    description: 'Buyers among crawlers and people who click twenty times',
    peakPerSecond: 500,
    stock: 1000,
    shape: steady(10),
    journeys: [{ ...buyer, weight: 8 }, crawler, repeatClicker],
  },
  'retry-storm': {
    description: 'A spike of impatient clients, which retry at once on new connections',
    peakPerSecond: 1000,
    stock: 3000,
    shape: SPIKE,
    journeys: [buyer],
    client: { connection: 'close', timeout: '500ms', retries: 3, backoff: '0ms' },
  },
};

export const DEFAULT_SCENARIO = 'flash-sale';

function shapeOf({ shape, peakPerSecond }: Scenario): ConfigInput['traffic'] {
  const rate = (share: number): number => share * peakPerSecond;
  return { stages: shape.map(([from, to, seconds]) => ({ from: rate(from), to: rate(to), duration: `${seconds}s` })) };
}

function opensMsOf({ opensLate, shape }: Scenario, given: ConfigInput): number | undefined {
  if (given.opensAt !== undefined) return durationMs.safeParse(given.opensAt).data;
  if (!opensLate || given.traffic) return undefined;
  const totalMs = shape.reduce((sum, [, , seconds]) => sum + seconds * 1000, 0);
  const stretch = (durationMs.safeParse(given.duration).data ?? totalMs) / totalMs;
  return Math.round(shape[0]![2] * 1000 * stretch);
}

/** The sections that a scenario gives to a file that leaves them out. With its own journeys, a file takes the shape. */
export function sectionsOf(scenario: Scenario, given: ConfigInput): ConfigInput {
  const load = { traffic: shapeOf(scenario), ...(scenario.client && { client: scenario.client }) };
  if (given.journeys ?? given.script) return load;
  const opensMs = opensMsOf(scenario, given);
  return {
    client: { timeout: '5s', retries: 2, backoff: '300ms' },
    slo: { p99: '500ms' },
    stock: scenario.stock,
    journeys: scenario.journeys,
    setup: scenario.setup ?? [createSale({ opensMs })],
    ...(opensMs !== undefined && { opensAt: `${opensMs}ms` }),
    ...load,
  };
}
