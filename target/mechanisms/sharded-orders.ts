import { groupByPlace, placeOf } from '../hash.ts';
import { counters } from '../metrics.ts';
import { LONG_TIMEOUT_MS } from '../stores/database.ts';
import type { Stores } from '../stores/stores.ts';

// A real write even for a row that is there, so that success always means flushed.
const AGAIN = 'ON DUPLICATE KEY UPDATE deliveries = deliveries + 1';

const written = counters('shard_orders', 'Orders written to each order database.', 'shard');

export interface NewOrder {
  /** A sale, or an ordinary product. */
  itemId: string;
  buyer: string;
  orderId: string;
  committedAtMs: number;
}

export type OrderRef = Pick<NewOrder, 'buyer' | 'orderId'>;
type Shard = Stores['shards'][number];

/** Orders are spread by buyer. Their by-item index is spread by item and a hash, so a hot item has no one home. */
export class Orders {
  constructor(
    private readonly shards: Shard[],
    private readonly spread: number,
  ) {}

  shardOf(buyer: string): Shard {
    return this.shards[placeOf(buyer, this.shards.length)] as Shard;
  }

  /** Safe to repeat: the keys make each order and each index entry exist once. */
  async place(orders: NewOrder[]): Promise<void> {
    const { length } = this.shards;
    for (const [shard, group] of groupByPlace(orders, (order) => placeOf(order.buyer, length))) {
      const rows = group.map(({ buyer, orderId, itemId, committedAtMs }) => [buyer, orderId, itemId, committedAtMs]);
      await this.insert(shard, 'orders (buyer, order_id, item_id, committed_ms)', rows);
      written(String(shard)).value += rows.length;
    }
    const entries = orders.map(
      ({ itemId, buyer, orderId }) => [itemId, placeOf(orderId, this.spread), orderId, buyer] as const,
    );
    for (const [shard, rows] of groupByPlace(
      entries,
      ([itemId, spread]) => (placeOf(itemId, length) + spread) % length,
    ))
      await this.insert(shard, 'orders_by_item (item_id, spread, order_id, buyer)', rows);
  }

  /** One page of an item's orders from the index, in the order of their ids. */
  async ofItem(itemId: string, afterOrderId: string, limit: number): Promise<OrderRef[]> {
    const orders = await this.fromEveryShard(
      'SELECT order_id AS orderId, buyer FROM orders_by_item WHERE item_id = ? AND order_id > ? ORDER BY order_id LIMIT ?',
      [itemId, afterOrderId, limit],
    );
    return orders.sort((a, b) => (a.orderId < b.orderId ? -1 : 1)).slice(0, limit);
  }

  /** For the audit, which trusts no index. */
  scan(itemId: string): Promise<OrderRef[]> {
    return this.fromEveryShard('SELECT order_id AS orderId, buyer FROM orders WHERE item_id = ?', [itemId]);
  }

  private async fromEveryShard(sql: string, values: unknown[]): Promise<OrderRef[]> {
    const lists = await Promise.all(
      this.shards.map(({ primary }) => primary.rows<OrderRef>(sql, values, LONG_TIMEOUT_MS)),
    );
    return lists.flat();
  }

  private insert(shard: number, table: string, rows: unknown[]): Promise<unknown> {
    return (this.shards[shard] as Shard).primary.write(`INSERT INTO ${table} VALUES ? ${AGAIN}`, [rows]);
  }
}
