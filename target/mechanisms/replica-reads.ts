import { noteFailure } from '../jobs.ts';
import { counters } from '../metrics.ts';
import type { Sale } from '../sale/sale.ts';
import type { Database } from '../stores/database.ts';
import type { Orders } from './sharded-orders.ts';

/** Short, since the primary can still answer. */
const REPLICA_TIMEOUT_MS = 500;

const reads = counters('order_reads', 'Orders shown, by where they were found.', 'source');

interface OrderRow {
  orderId: string;
  itemId: string;
  committedAtMs: number;
}

/** `booking` means that the win has not reached the order database yet. */
type Source = 'replica' | 'primary' | 'booking';

function lookIn(table: string, itemColumn: string): string {
  return `SELECT order_id AS orderId, ${itemColumn} AS itemId, committed_ms AS committedAtMs
    FROM ${table} WHERE buyer = ? AND order_id = ?`;
}

/** Shows an order from the replica, and looks further only when the replica lacks the buyer's own. */
export class ReplicaReads {
  constructor(
    private readonly isOn: boolean,
    private readonly orders: Orders,
    private readonly shop: Database,
  ) {}

  /** `sale` is the sale that the order's id names, if any. */
  async find(
    buyer: string,
    orderId: string,
    sale: Sale | undefined,
  ): Promise<(OrderRow & { source: Source }) | undefined> {
    let failure: unknown;
    for (const [source, look] of this.places(buyer, orderId, sale)) {
      const [row] = await look().catch((error) => {
        noteFailure(`reading an order from its ${source}`, error);
        if (source !== 'replica') failure = error;
        return [];
      });
      if (!row) continue;
      reads(source).value++;
      return { ...row, source };
    }
    // "No such order" needs every store's word.
    if (failure) throw failure;
    return undefined;
  }

  private *places(
    buyer: string,
    orderId: string,
    sale: Sale | undefined,
  ): Generator<[Source, () => Promise<OrderRow[]>]> {
    const { primary, replica } = this.orders.shardOf(buyer);
    const key = [buyer, orderId];
    const inOrders = lookIn('orders', 'item_id');
    if (this.isOn && replica) yield ['replica', () => replica.rows(inOrders, key, REPLICA_TIMEOUT_MS)];
    yield ['primary', () => primary.rows(inOrders, key)];
    if (sale) {
      const inBookings = `${lookIn('bookings', 'sale_id')} AND sale_id = ?`;
      yield ['booking', () => sale.relocate().then(() => sale.home.selling.rows(inBookings, [...key, sale.id]))];
    } else {
      yield ['booking', () => this.shop.rows(lookIn('product_bookings', 'product_id'), key)];
      // The drain deletes these, and may have done so between the last two looks.
      yield ['primary', () => primary.rows(inOrders, key)];
    }
  }
}
