import { LRUCache } from 'lru-cache';
import { SingleFlight } from '../bounds/single-flight.ts';
import { isId, newId } from '../ids.ts';
import { noteFailure } from '../jobs.ts';
import { counter } from '../metrics.ts';
import type { Parts } from '../parts.ts';
import type { StrategyName } from '../settings.ts';
import { NOW_MS } from '../stores/clock.ts';
import { readSale, Sale, SALE_COLUMNS, type SaleRow } from './sale.ts';
import { Seller } from './seller.ts';

const MAX_SALES_IN_MEMORY = 2000;
const MAX_SALES_PUSHED = 200;

const warmUps = counter('warm_ups', 'Times that a sale was loaded ahead of its buyers.');

export interface SaleTerms {
  stock: number;
  name: string;
  description: string;
  strategy?: StrategyName | undefined;
  startsAt?: number | undefined;
  endsAt?: number | undefined;
}

/** The sales that this process knows, and their warm-up. */
export class Sales {
  private readonly sellers = new LRUCache<string, Seller>({ max: MAX_SALES_IN_MEMORY });
  // Nobody can know an id before its sale exists, so one that is missing stays missing.
  private readonly missing = new LRUCache<string, true>({ max: 10_000 });
  private readonly loads = new SingleFlight<Seller | undefined>();

  constructor(private readonly parts: Parts) {}

  known(id: string): Seller | undefined {
    return this.sellers.get(id);
  }

  async find(id: string): Promise<Seller | undefined> {
    if (this.sellers.has(id) || this.missing.has(id) || !isId(id)) return this.known(id);
    return this.loads.run(id, async () => {
      // Anyone can ask for ids that do not exist, so this stays off the pool that the jobs and the switch use.
      const row = await readSale(this.parts.stores.shop, id);
      if (!row) this.missing.set(id, true);
      return row && this.adopt(row);
    });
  }

  async create(terms: SaleTerms): Promise<{ id: string; productId: string }> {
    const { catalogue, settings, stores } = this.parts;
    const { name, description, stock, strategy = settings.strategy, startsAt = null, endsAt = null } = terms;
    const id = newId();
    // The product has no stock of its own, so the ordinary path cannot sell it.
    const productId = await catalogue.add({ name, description, stock: 0, saleId: id });
    await stores.main.jobs.write(
      `INSERT INTO sales (id, product_id, strategy, funnel_share, stock, starts_ms, ends_ms, created_ms)
       VALUES (?, ${NOW_MS})`,
      [[id, productId, strategy, settings.gateway?.funnelShare ?? 1, stock, startsAt, endsAt]],
    );
    // A counter that is missing reads as sold out, so that strategy cannot start cold.
    if (settings.warmUp || strategy === 'redis-counter') {
      const seller = (await this.find(id)) as Seller;
      await this.warmUp(seller).catch((error) => {
        if (strategy === 'redis-counter') throw error;
        noteFailure('warm-up', error);
      });
    }
    return { id, productId };
  }

  /** Only ever adds what the database proves, so it is harmless in mid-sale. */
  async warmUp(seller: Seller): Promise<void> {
    await this.push(seller);
    await seller.sale.relocate();
    await seller.strategy.warmUp();
  }

  /** Loads the sales that other processes have created, before their buyers come. */
  async pushUpcoming(): Promise<void> {
    const rows = await this.parts.stores.main.jobs.rows<SaleRow>(
      `SELECT ${SALE_COLUMNS} FROM sales WHERE sold < stock AND (ends_ms IS NULL OR ends_ms > ${NOW_MS})
       ORDER BY created_ms DESC LIMIT ?`,
      [MAX_SALES_PUSHED],
    );
    for (const row of rows) if (!this.sellers.has(row.id)) await this.push(this.adopt(row));
  }

  private async push({ sale }: Seller): Promise<void> {
    await this.parts.catalogue.load(sale.terms.productId);
    warmUps.value++;
  }

  private adopt(row: SaleRow): Seller {
    const seller = this.known(row.id) ?? new Seller(new Sale(row, this.parts.stores), this.parts);
    this.sellers.set(row.id, seller);
    return seller;
  }
}
