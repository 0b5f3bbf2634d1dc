import { Events } from './events.ts';
import { Catalogue } from './mechanisms/catalogue.ts';
import { Gateway } from './mechanisms/gateway.ts';
import { Isolation } from './mechanisms/isolation.ts';
import { LocalCache } from './mechanisms/local-cache.ts';
import { MergedUpdates } from './mechanisms/merged-updates.ts';
import { Drain } from './mechanisms/order-fallback.ts';
import { RedisGate } from './mechanisms/redis-gate.ts';
import { ReplicaReads } from './mechanisms/replica-reads.ts';
import { SaleSwitch } from './mechanisms/sale-switch.ts';
import { Orders } from './mechanisms/sharded-orders.ts';
import { Booker } from './sale/booker.ts';
import type { Settings } from './settings.ts';
import type { Stores } from './stores/stores.ts';

/** The mechanisms of one process, wired together. */
export class Parts {
  readonly events: Events;
  readonly gateway: Gateway;
  readonly redisGate: RedisGate | null;
  readonly booker: Booker;
  readonly saleSwitch: SaleSwitch;
  readonly localCache: LocalCache;
  readonly isolation: Isolation;
  readonly mergedUpdates: MergedUpdates;
  readonly catalogue: Catalogue;
  readonly orders: Orders;
  readonly replicaReads: ReplicaReads;
  readonly drain: Drain;

  constructor(
    readonly settings: Settings,
    readonly stores: Stores,
  ) {
    this.events = new Events(stores.main.jobs, stores.clock);
    this.gateway = new Gateway(settings.gateway);
    this.redisGate = settings.redisGate && new RedisGate(stores.redis, settings.redisGate);
    this.booker = new Booker(settings);
    this.saleSwitch = new SaleSwitch(settings, stores, this.events);
    this.localCache = new LocalCache(settings.localCache, stores, this.booker, this.saleSwitch);
    this.isolation = new Isolation(settings, stores, this.events);
    this.mergedUpdates = new MergedUpdates(settings.mergedUpdates !== null, stores.shop);
    this.catalogue = new Catalogue(settings, stores, this.mergedUpdates);
    this.orders = new Orders(stores.shards, settings.shardedOrders?.spread ?? 1);
    this.replicaReads = new ReplicaReads(settings.replicaReads, this.orders, stores.shop);
    this.drain = new Drain(stores, this.orders);
  }
}
