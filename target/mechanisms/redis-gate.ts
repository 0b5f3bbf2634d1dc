import { groupByPlace, placeOf } from '../hash.ts';
import { newId } from '../ids.ts';
import { noteFailure } from '../jobs.ts';
import { counter } from '../metrics.ts';
import { type Answer, isWin } from '../sale/answer.ts';
import { decisions } from '../sale/booker.ts';
import { bookingPages, type Sale } from '../sale/sale.ts';
import type { Options } from '../settings.ts';
import type { RedisStore, Script } from '../stores/redis.ts';
import { spreadTags } from '../stores/slots.ts';
import { ADMIT, SETTLE } from './gate-scripts.ts';

const REPAIR_CHECK_MS = 1000;

const admittedBuyers = counter('gate_admitted', 'Buyers whom the Redis gate let through to the database.');
const repairs = counter('gate_repairs', 'Times that winners were copied from the database into Redis.');
const decidedByRedis = decisions('redis');

export interface Admission {
  /** Known winners, and everyone else once the winners are complete. */
  answers: Map<string, Answer>;
  admitted: string[];
  /** Records the winners and ends the lease, which puts the other units back on sale. */
  settle(decided: Map<string, Answer>): Promise<unknown>;
}

interface Bucket {
  keys: [winners: string, leases: string];
  /** As last seen. Redis holds only committed winners, so at least this many have won. */
  winners: number;
}

export class RedisGate {
  readonly admit: Script<[winners: number, leased: number, ...known: (number | string)[]]>;
  readonly settle: Script<number>;

  constructor(
    readonly redis: RedisStore,
    readonly options: Options<'redisGate'>,
  ) {
    this.admit = redis.script('admit', ADMIT);
    this.settle = redis.script('settle', SETTLE);
  }

  open(sale: Sale): SaleGate {
    return new SaleGate(sale, this);
  }
}

/** Lets through as many buyers as there is stock. A buyer always goes to the same bucket. */
export class SaleGate {
  private readonly buckets: Bucket[];
  private repairCheckMs = 0;
  private soldAtLastCheck = 0;

  constructor(
    private readonly sale: Sale,
    private readonly gate: RedisGate,
  ) {
    const { namespace } = gate.redis;
    this.buckets = spreadTags(sale.id, gate.options.buckets).map((tag) => ({
      keys: [`${namespace}:${tag}:winners`, `${namespace}:${tag}:leases`],
      winners: 0,
    }));
  }

  /** Buyers who are neither answered nor admitted have to wait: the rest of the stock is leased, or Redis failed. */
  async admit(buyers: string[]): Promise<Admission> {
    this.repairNowAndThen();
    const token = newId();
    const answers = new Map<string, Answer>();
    const leases = await Promise.all(
      this.byBucket(buyers, (buyer) => buyer).map(async ([bucket, asking]) => ({
        bucket,
        admitted: await this.lease(bucket, token, asking, answers).catch((error) => {
          noteFailure('admitting', error);
          return [];
        }),
      })),
    );
    const held = leases.filter(({ admitted }) => admitted.length > 0);
    const admitted = ([] as string[]).concat(...held.map((lease) => lease.admitted));
    admittedBuyers.value += admitted.length;
    decidedByRedis.value += answers.size;

    const settle = (decided: Map<string, Answer>): Promise<unknown> =>
      Promise.all(
        held.map(async ({ bucket, admitted }) => {
          let wins = '';
          for (const buyer of admitted) {
            const answer = decided.get(buyer);
            if (isWin(answer)) wins += `${buyer} ${answer.orderId} `;
          }
          bucket.winners = await this.gate.settle(bucket.keys, [token, wins]);
        }),
      );
    return { answers, admitted, settle };
  }

  async copyWinners(): Promise<void> {
    for await (const page of bookingPages(this.sale.home, this.sale.id)) {
      for (const [bucket, bookings] of this.byBucket(page, (booking) => booking.buyer)) {
        const wins = bookings.map(({ buyer, orderId }) => `${buyer} ${orderId}`).join(' ');
        bucket.winners = await this.gate.settle(bucket.keys, ['', wins], 'background');
      }
    }
  }

  private async lease(
    bucket: Bucket,
    token: string,
    buyers: string[],
    answers: Map<string, Answer>,
  ): Promise<string[]> {
    const { sale, gate } = this;
    const stockHere = sale.terms.stock - (this.winners() - bucket.winners);
    const values = [token, Math.ceil(gate.options.leaseMs), stockHere, this.buckets.length, buyers.join(' ')];
    const [winners, leased, ...known] = await gate.admit(bucket.keys, values);
    bucket.winners = winners;

    for (let i = 0; i < known.length; i += 2)
      answers.set(buyers[known[i] as number] as string, { orderId: known[i + 1] as string, isRepeat: true });
    const others = known.length === 0 ? buyers : buyers.filter((buyer) => !answers.has(buyer));
    // Only a complete list of winners proves that a buyer who is not on it has lost.
    if (winners >= stockHere) {
      sale.finished ??= 'sold_out';
      sale.sold = sale.terms.stock;
      for (const buyer of others) answers.set(buyer, sale.finalRefusal());
    }
    return others.slice(0, leased);
  }

  /** Redis is behind if it lacks winners that were committed a whole check ago: it lost data, or a process died. */
  private repairNowAndThen(): void {
    if (performance.now() < this.repairCheckMs) return;
    const sold = this.soldAtLastCheck;
    this.soldAtLastCheck = this.sale.sold;
    this.repairCheckMs = Infinity;
    this.repair(sold)
      .catch((error) => noteFailure('repairing the gate', error))
      .finally(() => (this.repairCheckMs = performance.now() + REPAIR_CHECK_MS));
  }

  private async repair(sold: number): Promise<void> {
    if (this.winners() >= sold) return;
    for (const bucket of this.buckets)
      bucket.winners = await this.gate.redis.send('read', 'background', (client) => client.hlen(bucket.keys[0]));
    if (this.winners() >= sold) return;
    await this.copyWinners();
    repairs.value++;
  }

  private winners(): number {
    return this.buckets.reduce((sum, bucket) => sum + bucket.winners, 0);
  }

  private byBucket<T>(items: T[], buyerOf: (item: T) => string): [Bucket, T[]][] {
    const groups = groupByPlace(items, (item) => placeOf(buyerOf(item), this.buckets.length));
    return groups.map(([place, group]) => [this.buckets[place] as Bucket, group]);
  }
}
