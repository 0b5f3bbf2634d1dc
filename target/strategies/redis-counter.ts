// The textbook flow: DECR, INSERT if the result is 0 or more, INCR if that fails. Do not copy it.
// It is right while nothing fails. But Redis is the only count, so an old snapshot oversells, as does an INSERT
// that commits after its timeout; and a crash after the DECR, or an INCR after sell-out, strands stock.
import { newId } from '../ids.ts';
import { noteFailure } from '../jobs.ts';
import type { Parts } from '../parts.ts';
import { type Answer, answerToFailure, isWin } from '../sale/answer.ts';
import { decisions, insertBooking } from '../sale/booker.ts';
import type { Sale } from '../sale/sale.ts';
import { KEY_TTL_MS } from '../stores/redis.ts';
import type { StockTaker } from './strategies.ts';

const decidedByRedis = decisions('redis');

/** The usual guard against double clicks: a buyer who has taken a unit gets the same order id again. */
const TAKE = `
local taken = redis.call('HGET', KEYS[2], ARGV[1])
if taken then return taken end
if redis.call('DECR', KEYS[1]) < 0 then return false end
redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
redis.call('PEXPIRE', KEYS[2], ${KEY_TTL_MS})
return ARGV[2]`;

const GIVE_BACK = `if redis.call('HDEL', KEYS[2], ARGV[1]) == 1 then redis.call('INCR', KEYS[1]) end`;

export function redisCounter(sale: Sale, { booker, saleSwitch, stores: { redis, clock } }: Parts): StockTaker {
  const { stock, startsAtMs, endsAtMs } = sale.terms;
  const counterKey = `${redis.namespace}:{${sale.id}}:counter`;
  const keys = [counterKey, `${redis.namespace}:{${sale.id}}:buyers`];
  const take = redis.script<string | null>('takeUnit', TAKE);
  const giveBack = redis.script('giveUnitBack', GIVE_BACK);

  const explain = async (buyer: string): Promise<Answer | undefined> =>
    (await booker.explain(sale, [buyer])).get(buyer);
  const isSurelyOpen = (): boolean =>
    (startsAtMs === null || clock.isSurelyPast(startsAtMs)) && (endsAtMs === null || clock.isSurelyBefore(endsAtMs));

  async function insert(buyer: string, orderId: string): Promise<Answer> {
    const home = sale.home;
    if (await home.selling.session((query) => insertBooking(query, sale, buyer, orderId)))
      return { orderId, isRepeat: false };
    return (await explain(buyer)) ?? (sale.home === home ? 'busy' : insert(buyer, orderId));
  }

  async function buy(buyer: string): Promise<Answer> {
    const refusal = isSurelyOpen() ? undefined : await explain(buyer);
    if (refusal) return refusal;
    if (saleSwitch.isTripped) return 'paused';

    const newOrderId = `${sale.id}-${newId()}`;
    const orderId = await take(keys, [buyer, newOrderId]).catch((error) => noteFailure('taking a unit', error));
    if (orderId === undefined) return 'busy';
    if (orderId === null) {
      decidedByRedis.value++;
      return 'sold_out';
    }

    const answer = await insert(buyer, orderId).catch(answerToFailure);
    if (!isWin(answer) && orderId === newOrderId)
      await giveBack(keys, [buyer]).catch((error) => noteFailure('giving a unit back', error));
    return answer;
  }

  return {
    decide: async ([buyer = '']) => new Map([[buyer, await buy(buyer)]]),
    async warmUp() {
      const left = stock - (await sale.countBookings());
      const ttlMs = KEY_TTL_MS + Math.max(0, (endsAtMs ?? startsAtMs ?? 0) - clock.nowMs());
      await redis.send('write', 'background', (client) => client.set(counterKey, left, 'PX', ttlMs, 'NX'));
    },
  };
}
