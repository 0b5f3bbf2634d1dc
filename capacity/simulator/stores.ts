// Redis and MySQL, which the whole fleet shares. Each serves one thing at a time in order, so a queue is one number.
import type { MysqlModel, RedisModel } from '../model.ts';
import { Purpose } from './dice.ts';
import type { Request } from './request.ts';
import type { World } from './world.ts';

export const REDIS_ERROR = -1;

export class Redis {
  private readonly freeAtMs: Float64Array;
  private readonly opMs: number;
  private buyersThatFit: number;

  constructor(
    private readonly world: World,
    private readonly redis: RedisModel,
    private readonly nodes: number,
  ) {
    this.freeAtMs = new Float64Array(nodes);
    this.opMs = 1000 / redis.opsPerSecond;
    this.buyersThatFit = (redis.memoryBytes * nodes * world.share) / redis.bytesPerBuyer;
  }

  admitsServer(position: number): boolean {
    return (position + 1) * this.redis.clientsPerServer <= this.redis.maxClients;
  }

  /** How long the request waits for its operations, or REDIS_ERROR. */
  serve(request: Request, isConnected: boolean): number {
    const { dice, model, clock, share } = this.world;
    const { user, turn } = request;
    const meanOps = request.answer.cost.redisOps;
    if (meanOps === 0 || (!request.writes && dice.chance(model.cacheHitShare, user.id, turn, Purpose.cache))) return 0;
    if (!isConnected || !this.remembers(request)) return REDIS_ERROR;

    const ops = Math.floor(meanOps) + Number(dice.chance(meanOps % 1, user.id, turn, Purpose.ops));
    // Stepping by the golden ratio gives each operation a well-spread key from one draw.
    let key = this.nodes > 1 ? dice.roll(user.id, turn, Purpose.key) : 0;
    let longestQueueMs = 0;
    for (let op = 0; op < ops; op++, key = (key + 0.618033988749895) % 1) {
      const node = this.nodeOf(key);
      const startMs = Math.max(clock.nowMs, this.freeAtMs[node]!);
      this.freeAtMs[node] = startMs + this.opMs / share;
      longestQueueMs = Math.max(longestQueueMs, startMs - clock.nowMs - (op * this.opMs) / share);
    }
    return longestQueueMs + ops * this.opMs;
  }

  /** Slots spread ordinary keys evenly. The hot key is on one node, or on one for each bucket. */
  private nodeOf(key: number): number {
    const { hotKeyShare, buckets } = this.redis;
    if (key < hotKeyShare) return Math.floor((key / hotKeyShare) * buckets) % this.nodes;
    return Math.floor(((key - hotKeyShare) / (1 - hotKeyShare)) * this.nodes);
  }

  /** Full memory refuses the first write of each further buyer. */
  private remembers({ user }: Request): boolean {
    return (user.isInRedis ||= --this.buyersThatFit >= 0);
  }
}

export class Mysql {
  private rowFreeAtMs = 0;
  private insertsFreeAtMs = 0;
  private commitsUnderWay = 0;
  private readonly insertMs: number;

  constructor(
    private readonly world: World,
    private readonly mysql: MysqlModel,
  ) {
    // With nothing left over, an insert outlasts any client.
    this.insertMs = 1000 / Math.max(mysql.insertsPerSecond - mysql.backgroundWritesPerSecond, 0.001);
  }

  /** Queues for the hot row and for the order database. Returns when the commit is done. */
  beginCommit(orders: number): number {
    const { clock, share } = this.world;
    const { lockHoldMs, lockPerOrderMs, lockPerWaiterMs, rows } = this.mysql;
    const holdMs = lockHoldMs + orders * lockPerOrderMs + (this.commitsUnderWay++ / share / rows) * lockPerWaiterMs;
    const lockedMs = Math.max(clock.nowMs, this.rowFreeAtMs);
    this.rowFreeAtMs = lockedMs + holdMs / share / rows;
    const insertingMs = Math.max(clock.nowMs, this.insertsFreeAtMs);
    this.insertsFreeAtMs = insertingMs + (orders * this.insertMs) / share;
    return Math.max(lockedMs + holdMs, insertingMs + orders * this.insertMs);
  }

  endCommit(): void {
    this.commitsUnderWay--;
  }
}
