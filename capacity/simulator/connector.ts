// Tomcat's NIO connector: the kernel's backlog, the Acceptor's connection limit, and the Poller's idle sweep.
import { Outcome } from '../../core/sample.ts';
import type { Call } from './call.ts';
import type { Sleeper } from './clock.ts';
import { awaitSynResend } from './handshake.ts';
import { backlogSlots } from './kernel.ts';
import { type InLine, Line } from './line.ts';
import { Request } from './request.ts';
import type { Server } from './server.ts';
import type { World } from './world.ts';

/** NioEndpoint's selectorTimeout, and its timeoutInterval between sweeps. */
const SWEEP_EVERY_MS = 1000;

export class Connection implements InLine<Connection> {
  ahead: Connection | null = null;
  behind: Connection | null = null;
  isIdle = false;
  idleSinceMs = 0;
  requests = 0;
  /** When its first request comes. That is after the handshake if the kernel has to resend it. */
  dataAtMs = 0;
}

export class Connector implements Sleeper {
  /** Accepted connections, idle ones included. */
  open = 0;
  readonly backlog = new Line<Request>();
  private readonly backlogSlots: number;
  private readonly idle = new Line<Connection>();
  private lastPollMs = 0;
  private nextSweepMs = 0;
  private isWaitingToSweep = false;
  private roomSeenAtMs = -1;

  constructor(
    private readonly world: World,
    private readonly server: Server,
  ) {
    this.backlogSlots = backlogSlots(world.app.acceptCount);
  }

  /** Sends on an idle connection where the client has one, and otherwise on a new one. */
  send(call: Call): void {
    const kept = this.world.isPooled ? this.idle.last : call.user.connection;
    if (kept?.isIdle) {
      this.idle.leave(kept).isIdle = false;
      this.receive(this.newRequest(call, kept));
    } else if (this.admitsHandshake()) this.enqueue(this.newRequest(call));
    else awaitSynResend(call);
  }

  newRequest(call: Call, connection = new Connection()): Request {
    return (this.world.spareRequests.pop() ?? new Request()).begin(call, connection);
  }

  /** The kernel completes handshakes while the backlog has room, even if Tomcat accepts nothing. */
  admitsHandshake(): boolean {
    if (this.backlog.length < this.backlogSlots) return true;
    this.world.counts.droppedHandshakes++;
    return false;
  }

  enqueue(request: Request): void {
    this.backlog.join(request);
    this.acceptWaiting();
  }

  /** SYNs that one timer tick resends are all answered before the first of their ACKs takes a place in the backlog. */
  hadRoomAtThisTick(): boolean {
    const { nowMs } = this.world.clock;
    if (this.backlog.length < this.backlogSlots) this.roomSeenAtMs = nowMs;
    return this.roomSeenAtMs === nowMs;
  }

  /** A request is over. Its connection stays for another, or its slot goes to the backlog. */
  release({ connection, call }: Request, status: number): void {
    const { app, keepsConnections, clock } = this.world;
    const mayStay = keepsConnections && status < 500;
    if (!call || !mayStay || ++connection.requests >= app.maxKeepAliveRequests) {
      this.open--;
      return this.acceptWaiting();
    }
    connection.isIdle = true;
    connection.idleSinceMs = clock.nowMs;
    call.user.connection = connection;
    this.idle.join(connection);
    this.notePoll();
    this.waitToSweep();
    this.acceptWaiting();
  }

  /** The selector returns after a second with nothing to do, and the Poller then sweeps. */
  wake(): void {
    this.isWaitingToSweep = false;
    const { nowMs } = this.world.clock;
    if (nowMs >= this.lastPollMs + SWEEP_EVERY_MS) {
      this.lastPollMs = nowMs;
      this.sweep();
      this.acceptWaiting();
    }
    if (this.idle.length > 0) this.waitToSweep();
  }

  private waitToSweep(): void {
    if (this.isWaitingToSweep) return;
    this.isWaitingToSweep = true;
    this.world.clock.wakeAt(this.lastPollMs + SWEEP_EVERY_MS, this);
  }

  /** A busy Poller sweeps when it next has work and a second has passed since the last sweep. */
  private notePoll(): void {
    this.lastPollMs = this.world.clock.nowMs;
    if (this.lastPollMs >= this.nextSweepMs) this.sweep();
  }

  private sweep(): void {
    const { clock, app } = this.world;
    this.nextSweepMs = clock.nowMs + SWEEP_EVERY_MS;
    while (this.idle.first && clock.nowMs - this.idle.first.idleSinceMs > app.keepAliveTimeoutMs) {
      this.idle.leave(this.idle.first).isIdle = false;
      this.open--;
    }
  }

  private receive(request: Request): void {
    this.hand(request);
    this.acceptWaiting();
  }

  private acceptWaiting(): void {
    while (this.backlog.first && this.open < this.world.app.maxConnections) {
      this.open++;
      const request = this.backlog.leave(this.backlog.first);
      const { dataAtMs } = request.connection;
      if (dataAtMs <= this.world.clock.nowMs) this.hand(request);
      else this.world.clock.wakeAt(dataAtMs, { wake: () => this.receive(request) });
    }
  }

  /** Past maxQueueSize the executor rejects the task, and the socket is closed with no answer. */
  private hand(request: Request): void {
    this.notePoll();
    if (this.server.take(request)) return;
    this.open--;
    this.world.counts.rejectedRequests++;
    request.call?.finish(Outcome.connectionError, 'unserved', 0);
  }
}
