// One server's database connections. A request keeps its thread while it waits for one.
import { Line } from './line.ts';
import type { Request } from './request.ts';
import type { Server } from './server.ts';
import type { World } from './world.ts';

export class DatabasePool {
  private free: number;
  private readonly hasConnections: boolean;
  private readonly batchSize: number;
  private readonly waiting = new Line<Request>();
  /** With batching: the writes for the next commit, and the ones in the commit under way after its leader. */
  private readonly nextBatch = new Line<Request>();
  private readonly followers = new Line<Request>();
  private hasLeader = false;

  constructor(
    private readonly world: World,
    private readonly server: Server,
    position: number,
  ) {
    const { dbPoolSize } = world.app;
    const { maxConnections = Infinity, batchSize = 1 } = world.model.mysql ?? {};
    const takenBefore = dbPoolSize < Infinity ? position * dbPoolSize : 0;
    this.free = Math.max(0, Math.min(dbPoolSize, maxConnections - takenBefore));
    this.hasConnections = this.free > 0;
    this.batchSize = batchSize;
  }

  enter(request: Request): void {
    const { clock, app, sale } = this.world;
    request.askedMs = clock.nowMs;
    if (!this.hasConnections) {
      sale.fail(request);
      clock.wakeAt(clock.nowMs + app.dbPoolTimeoutMs, request);
    } else if (request.writes && this.batchSize > 1) {
      this.nextBatch.join(request);
      this.lead();
    } else this.waiting.join(request);
    this.lend();
  }

  release(request: Request): void {
    this.free++;
    if (request.writes) {
      this.world.mysql?.endCommit();
      this.commit(request);
      while (this.followers.first) this.commit(this.followers.leave(this.followers.first));
      this.hasLeader = false;
      this.lead();
    } else this.server.finish(request);
    this.lend();
  }

  private commit(request: Request): void {
    this.world.sale.commit(request);
    this.server.finish(request);
  }

  /** The next batch is whatever arrived during the last one. Its first request fetches the connection. */
  private lead(): void {
    if (this.hasLeader || !this.nextBatch.first) return;
    this.hasLeader = true;
    this.waiting.join(this.nextBatch.leave(this.nextBatch.first));
  }

  private lend(): void {
    const { clock, app, mysql } = this.world;
    while (this.waiting.first) {
      const isOverdue = clock.nowMs - this.waiting.first.askedMs > app.dbPoolTimeoutMs;
      if (!isOverdue && this.free === 0) return;
      const request = this.waiting.leave(this.waiting.first);
      if (isOverdue) {
        this.refuse(request);
        continue;
      }
      this.free--;
      let endMs = clock.nowMs;
      if (request.writes && mysql) {
        while (this.nextBatch.first && this.followers.length + 1 < this.batchSize)
          this.followers.join(this.nextBatch.leave(this.nextBatch.first));
        endMs = mysql.beginCommit(this.followers.length + 1);
      }
      request.stage = 'inDatabase';
      clock.wakeAt(endMs + request.answer.cost.dbMs, request);
    }
  }

  private refuse(request: Request): void {
    if (request.writes) this.hasLeader = false;
    this.world.sale.fail(request);
    this.server.finish(request);
    this.lead();
  }
}
