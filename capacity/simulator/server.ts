// One application server: worker threads and their queue, the cores that they share, and the way to the stores.
import { Connector } from './connector.ts';
import { DatabasePool } from './database-pool.ts';
import { Line } from './line.ts';
import type { Request } from './request.ts';
import { REDIS_ERROR } from './stores.ts';
import type { World } from './world.ts';

/** Linux lets a thread run for about this long before another gets the core. */
const TIME_SLICE_MS = 3;
/** Longer work is cut more coarsely. It shares the cores just as evenly, in fewer events. */
const MAX_SLICES = 16;

export class Server {
  busyThreads = 0;
  readonly queue = new Line<Request>();
  readonly connector: Connector;
  readonly pool: DatabasePool;
  private readonly coreFreeAtMs: Float64Array;
  /** A quota such as 1.5 cores is two cores at three quarters of the speed. */
  private readonly coreSpeed: number;
  private readonly reachesRedis: boolean;

  /** `position` is its place in the whole fleet: the first servers to connect take the stores' connections. */
  constructor(
    private readonly world: World,
    position: number,
  ) {
    const { cores } = world.app;
    this.coreFreeAtMs = new Float64Array(cores < Infinity ? Math.ceil(cores) : 0);
    this.coreSpeed = cores / Math.ceil(cores);
    this.connector = new Connector(world, this);
    this.pool = new DatabasePool(world, this, position);
    this.reachesRedis = world.redis?.admitsServer(position) ?? true;
  }

  /** False when every thread is busy and the queue is full. */
  take(request: Request): boolean {
    const { maxThreads, maxQueueSize } = this.world.app;
    if (this.busyThreads < maxThreads) {
      this.busyThreads++;
      this.start(request, 1);
    } else if (this.queue.length < maxQueueSize) this.queue.join(request);
    else return false;
    return true;
  }

  resume(request: Request): void {
    if (request.stage === 'computing') this.compute(request);
    else if (request.stage === 'inDatabase') this.pool.release(request);
    else if (request.writes || request.answer.cost.dbMs > 0) this.pool.enter(request);
    else this.finish(request);
  }

  finish(request: Request): void {
    const next = this.queue.takeFirst();
    if (next) this.start(next, this.world.dice.dither(next.user.id, next.turn));
    else this.busyThreads--;
    const { outcome, fate, status } = request.answer;
    this.connector.release(request, status);
    if (request.call) request.call.finish(outcome, fate, status);
    else this.world.counts.wastedRequests++;
    this.world.spareRequests.push(request);
  }

  private start(request: Request, dither: number): void {
    const { sale, redis, dice } = this.world;
    sale.decide(request);
    const redisMs = redis ? redis.serve(request, this.reachesRedis) : 0;
    if (redisMs === REDIS_ERROR) sale.fail(request);
    const { cost } = request.answer;
    const factor = dither * dice.workFactor(cost, request.user.id, request.turn);
    const cpuMs = this.coreFreeAtMs.length > 0 ? cost.cpuMs : 0;
    request.cpuLeftMs = cpuMs * factor;
    request.waitMs = (cost.serviceMs - cpuMs) * factor + Math.max(0, redisMs);
    this.compute(request);
  }

  /** Takes one time slice, and then goes to the back of the run queue. */
  private compute(request: Request): void {
    const { clock } = this.world;
    let endMs = clock.nowMs;
    if (request.cpuLeftMs > 0) {
      const sliceMs = Math.min(request.cpuLeftMs, Math.max(TIME_SLICE_MS, request.answer.cost.cpuMs / MAX_SLICES));
      request.cpuLeftMs -= sliceMs;
      endMs = this.runOnFirstFreeCore(sliceMs);
    }
    request.stage = request.cpuLeftMs > 0 ? 'computing' : 'waiting';
    clock.wakeAt(request.cpuLeftMs > 0 ? endMs : endMs + request.waitMs, request);
  }

  private runOnFirstFreeCore(cpuMs: number): number {
    const freeAtMs = this.coreFreeAtMs;
    const { nowMs } = this.world.clock;
    let core = 0;
    for (let other = 1; other < freeAtMs.length && freeAtMs[core]! > nowMs; other++)
      if (freeAtMs[other]! < freeAtMs[core]!) core = other;
    return (freeAtMs[core] = Math.max(nowMs, freeAtMs[core]!) + cpuMs / this.coreSpeed);
  }
}
