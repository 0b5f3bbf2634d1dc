import { LRUCache } from 'lru-cache';
import { SingleFlight } from '../bounds/single-flight.ts';
import type { SaleStatus } from '../contract.ts';
import { noteFailure } from '../jobs.ts';
import { counters } from '../metrics.ts';
import type { Booker } from '../sale/booker.ts';
import { bookingPages, type Sale, type Stock } from '../sale/sale.ts';
import type { Settings } from '../settings.ts';
import type { Stores } from '../stores/stores.ts';
import type { SaleSwitch } from './sale-switch.ts';

const RELOAD_WINNERS_MS = 1000;

export const cacheHits = counters('local_cache_hits', "Reads answered from this process's memory.", 'kind');
const [stockHits, winnerHits] = [cacheHits('stock'), cacheHits('winners')];

/** Stock that may be seconds old, and the winners of finished sales, which can never change. */
export class LocalCache {
  private readonly stocks = new WeakMap<Sale, Stock & { expiresMs: number }>();
  private readonly refreshes = new SingleFlight<Stock>();
  private readonly winners: LRUCache<Sale, Map<string, string>>;
  private readonly loadWinnersAtMs = new WeakMap<Sale, number>();

  constructor(
    private readonly options: Settings['localCache'],
    private readonly stores: Stores,
    private readonly booker: Booker,
    private readonly saleSwitch: SaleSwitch,
  ) {
    this.winners = new LRUCache({
      maxSize: options?.maxWinners ?? 1,
      sizeCalculation: (winners) => Math.max(1, winners.size),
    });
  }

  /** An expired figure is still served while one refresh runs, so an expiry sends one query however many ask. */
  status(sale: Sale): SaleStatus | Promise<SaleStatus> {
    const stock = this.stocks.get(sale);
    if (!stock)
      return (this.options ? this.refresh(sale) : sale.readStock('selling')).then((read) => this.describe(sale, read));
    if (this.options && !sale.finished && performance.now() >= stock.expiresMs) {
      stock.expiresMs = performance.now() + this.options.stockTtlMs;
      this.refresh(sale).catch((error) => noteFailure('refreshing stock', error));
    }
    stockHits.value++;
    return this.describe(sale, stock);
  }

  /** Order ids by buyer, once a sale is finished and they are all loaded. */
  finalWinners(sale: Sale): Map<string, string> | undefined {
    if (!sale.finished || !this.options || sale.sold > this.options.maxWinners) return undefined;
    const winners = this.winners.get(sale);
    if (winners) winnerHits.value++;
    else if (performance.now() >= (this.loadWinnersAtMs.get(sale) ?? 0)) {
      this.loadWinnersAtMs.set(sale, Infinity);
      this.loadWinners(sale)
        .catch((error) => noteFailure('loading winners', error))
        .finally(() => this.loadWinnersAtMs.set(sale, performance.now() + RELOAD_WINNERS_MS));
    }
    return winners;
  }

  private async loadWinners(sale: Sale): Promise<void> {
    // A copy that is being moved may be partial. One that gives a final answer is whole, and stays so.
    const { home } = sale;
    const [answer] = (await this.booker.explain(sale, [''])).values();
    if (answer !== 'sold_out' && answer !== 'ended') return;
    const winners = new Map<string, string>();
    for await (const page of bookingPages(home, sale.id))
      for (const { buyer, orderId } of page) winners.set(buyer, orderId);
    sale.sold = winners.size;
    this.winners.set(sale, winners);
  }

  private refresh(sale: Sale): Promise<Stock> {
    return this.refreshes.run(sale.id, async () => {
      const stock = await sale.readStock();
      this.stocks.set(sale, { ...stock, expiresMs: performance.now() + (this.options?.stockTtlMs ?? 0) });
      return stock;
    });
  }

  private describe(sale: Sale, stock: Stock): SaleStatus {
    const { id, productId, startsAtMs, endsAtMs } = sale.terms;
    const nowMs = this.stores.clock.nowMs();
    const left = Math.max(0, sale.terms.stock - Math.max(stock.sold, sale.sold));
    let state: SaleStatus['state'] = stock.paused || this.saleSwitch.stops(sale) ? 'paused' : 'open';
    if (left === 0) state = 'sold_out';
    if (endsAtMs !== null && nowMs >= endsAtMs) state = 'ended';
    if (startsAtMs !== null && nowMs < startsAtMs) state = 'not_started';
    return { id, productId, state, stock: sale.terms.stock, left, startsAtMs, endsAtMs, nowMs };
  }
}
