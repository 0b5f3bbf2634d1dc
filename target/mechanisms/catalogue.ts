import { LRUCache } from 'lru-cache';
import { SingleFlight } from '../bounds/single-flight.ts';
import { isId, newId } from '../ids.ts';
import { noteFailure } from '../jobs.ts';
import { counter } from '../metrics.ts';
import { type Answer, answerToFailure } from '../sale/answer.ts';
import type { Settings } from '../settings.ts';
import { NOW_MS } from '../stores/clock.ts';
import type { Stores } from '../stores/stores.ts';
import { HotSpots } from './hot-spots.ts';
import { cacheHits } from './local-cache.ts';
import type { MergedUpdates } from './merged-updates.ts';

const REDIS_TTL_MS = 600_000;
const MAX_SEARCH_RESULTS = 20;
const MAX_CACHED_CHARACTERS = 16_000_000;
const PRODUCT_COLUMNS = 'id, name, description, sale_id AS saleId';

const [pushedHits, hotHits] = [cacheHits('product'), cacheHits('hot_product')];
const ordinaryOrders = counter('ordinary_orders', 'Orders for ordinary products, taken on their own path and pool.');

export interface Product {
  id: string;
  name: string;
  description: string;
  saleId: string | null;
}

/** A product's text never changes, so it is encoded once. */
export interface ProductText {
  product: Product;
  json: string;
}

/** Products: their text through memory, Redis and MySQL in turn, search, and ordinary orders. */
export class Catalogue {
  private readonly inMemory = new LRUCache<string, ProductText>({
    max: 10_000,
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (text) => text.json.length,
  });
  private readonly loads = new SingleFlight<ProductText | undefined>();
  private readonly hotSpots: HotSpots | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly stores: Stores,
    private readonly mergedUpdates: MergedUpdates,
  ) {
    if (settings.hotSpots) this.hotSpots = new HotSpots(settings.hotSpots);
  }

  async add({ name, description, saleId, stock }: Omit<Product, 'id'> & { stock: number }): Promise<string> {
    const id = newId();
    await this.stores.shop.write(
      `INSERT INTO products (id, name, description, sale_id, stock, modified_ms) VALUES (?, ${NOW_MS})`,
      [[id, name, description, saleId, stock]],
    );
    return id;
  }

  cached(id: string): ProductText | undefined {
    const text = this.inMemory.get(id);
    if (text) (text.product.saleId && this.settings.localCache ? pushedHits : hotHits).value++;
    return text;
  }

  /** A sale's product stays in memory. Any other does so for a moment, when it is hot. */
  async load(id: string): Promise<ProductText | undefined> {
    if (!isId(id)) return undefined;
    const isHot = this.hotSpots?.record(id);
    const text = await this.loads.run(id, () => this.read(id));
    if (text?.product.saleId && this.settings.localCache) this.inMemory.set(id, text);
    else if (text && isHot) this.inMemory.set(id, text, { ttl: Math.ceil(this.settings.hotSpots?.cacheMs ?? 1) });
    return text;
  }

  /** Names that start with the words, which the index can answer however large the catalogue. */
  search(words: string): Promise<Product[]> {
    return this.stores.shop.rows<Product>(
      `SELECT ${PRODUCT_COLUMNS} FROM products WHERE name LIKE ? ORDER BY name LIMIT ?`,
      [`${words.trim().replace(/[\\%_]/g, '\\$&')}%`, MAX_SEARCH_RESULTS],
    );
  }

  /** Each call is a new order. undefined means that there is no such product. */
  async order(id: string, buyer: string): Promise<Answer | undefined> {
    if (!isId(id)) return undefined;
    const orderId = newId();
    try {
      const [[{ booked }]] = await this.stores.shop.session((query) =>
        query<[[{ booked: number }]]>('CALL order_product(?, ?, ?)', [id, buyer, orderId]),
      );
      if (!booked) return (await this.load(id)) && 'sold_out';
    } catch (error) {
      return answerToFailure(error);
    }
    ordinaryOrders.value++;
    this.mergedUpdates.touch(id, 1);
    return { orderId, isRepeat: false };
  }

  private async read(id: string): Promise<ProductText | undefined> {
    const { redis, shop } = this.stores;
    const key = `${redis.namespace}:product:${id}`;
    const note = (error: unknown): void => noteFailure('caching a product', error);
    const cached = await redis.send('read', 'request', (client) => client.get(key)).catch(note);
    if (cached) return { product: JSON.parse(cached) as Product, json: cached };

    const [product] = await shop.rows<Product>(`SELECT ${PRODUCT_COLUMNS} FROM products WHERE id = ?`, [id]);
    if (!product) return undefined;
    const json = JSON.stringify(product);
    redis.send('write', 'request', (client) => client.set(key, json, 'PX', REDIS_TTL_MS)).catch(note);
    return { product, json };
  }
}
