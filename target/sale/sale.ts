import { SingleFlight } from '../bounds/single-flight.ts';
import { SetupError, type StrategyName } from '../settings.ts';
import type { Database } from '../stores/database.ts';
import type { Site, Stores } from '../stores/stores.ts';

const PAGE_SIZE = 2000;

export const SALE_COLUMNS = `id, product_id AS productId, strategy, funnel_share AS funnelShare, stock, sold,
  starts_ms AS startsAtMs, ends_ms AS endsAtMs, placement`;

export interface SaleRow {
  id: string;
  productId: string;
  /** Kept with the sale, like the funnel's share, so that processes with other settings still agree. */
  strategy: StrategyName;
  funnelShare: number;
  stock: number;
  sold: number;
  startsAtMs: number | null;
  endsAtMs: number | null;
  placement: 'here' | 'copying' | 'fenced' | 'gone' | 'arriving';
}

export interface Stock {
  sold: number;
  paused: boolean;
}

export interface Booking {
  buyer: string;
  unit: number | null;
  orderId: string;
  committedAtMs: number;
}

export const BOOKING_COLUMNS = 'buyer, unit, order_id AS orderId, committed_ms AS committedAtMs';

export async function readSale(database: Database, id: string): Promise<SaleRow | undefined> {
  return (await database.rows<SaleRow>(`SELECT ${SALE_COLUMNS} FROM sales WHERE id = ?`, [id]))[0];
}

/** The routing layer: the main database's row says where a sale is sold. */
export function homeOf({ id, placement }: SaleRow, { main, hot }: Stores): Site {
  if (placement === 'here' || placement === 'copying') return main;
  if (!hot) throw new SetupError(`sale ${id} has moved to the hot database, but hotMysqlUrl is not set`);
  return hot;
}

/** A sale's durable bookings, a page at a time. `afterUnit` leaves out those numbered up to it. */
export async function* bookingPages(site: Site, saleId: string, afterUnit = 0): AsyncGenerator<Booking[]> {
  const newer = afterUnit > 0 ? `AND unit > ${afterUnit}` : '';
  for (let lastBuyer = ''; ;) {
    const page = await site.jobs.durableRows<Booking>(
      `SELECT ${BOOKING_COLUMNS} FROM bookings WHERE sale_id = ? AND buyer > ? ${newer} ORDER BY buyer LIMIT ?`,
      [saleId, lastBuyer, PAGE_SIZE],
    );
    if (page.length > 0) yield page;
    if (page.length < PAGE_SIZE) return;
    lastBuyer = (page.at(-1) as Booking).buyer;
  }
}

/** One sale, as this process knows it. Its terms never change; the rest may be behind the database. */
export class Sale {
  readonly id: string;
  home: Site;
  /** At least this many units are sold. */
  sold: number;
  /** Set once the database has said that nobody more can win. */
  finished: 'sold_out' | 'ended' | null = null;
  private readonly lookups = new SingleFlight<void>();

  constructor(
    readonly terms: Readonly<SaleRow>,
    private readonly stores: Stores,
  ) {
    this.id = terms.id;
    this.sold = terms.sold;
    this.home = homeOf(terms, stores);
  }

  get countsInDatabase(): boolean {
    return this.terms.strategy !== 'redis-counter';
  }

  /** What to tell a buyer who is known to have no order, and to get none. The window comes before the stock. */
  finalRefusal(): 'sold_out' | 'ended' {
    const { endsAtMs } = this.terms;
    const hasEnded = this.finished === 'ended' || (endsAtMs !== null && this.stores.clock.isSurelyPast(endsAtMs));
    return hasEnded ? 'ended' : 'sold_out';
  }

  async countBookings(site = this.home): Promise<number> {
    const [row] = await site.jobs.rows<{ count: number }>('SELECT COUNT(*) AS count FROM bookings WHERE sale_id = ?', [
      this.id,
    ]);
    return row?.count ?? 0;
  }

  async readStock(pool: 'jobs' | 'selling' = 'jobs'): Promise<Stock> {
    const { home } = this;
    const sold = this.countsInDatabase ? 'sold' : '(SELECT COUNT(*) FROM bookings WHERE sale_id = sales.id)';
    const [row] = await home[pool].rows<Pick<SaleRow, 'sold' | 'placement'> & { paused: number }>(
      `SELECT ${sold} AS sold, paused, placement FROM sales, sale_switch WHERE sales.id = ?`,
      [this.id],
    );
    if (row?.placement === 'fenced' || row?.placement === 'gone') await this.relocate();
    return this.home === home ? { sold: row?.sold ?? 0, paused: Boolean(row?.paused) } : this.readStock(pool);
  }

  relocate(): Promise<void> {
    return this.lookups.run(this.id, async () => {
      const row = await readSale(this.stores.main.jobs, this.id);
      if (row) this.home = homeOf(row, this.stores);
    });
  }
}
