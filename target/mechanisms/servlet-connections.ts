import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { gauge } from '../metrics.ts';
import type { Options } from '../settings.ts';

/** Linux sends a dropped SYN again at 1, 2, 3, 4, 5, 7, 11, 19, 35 and 67 s, and then gives up. */
const SYN_RETRY_GAPS_MS = [1000, 1000, 1000, 1000, 1000, 2000, 4000, 8000, 16_000, 32_000];
const SWEEP_MS = 1000;

const openConnections = gauge('connections_open', 'Connections that count against maxConnections.', NaN);
const connectionLimit = gauge('connections_max', 'maxConnections.', NaN);

interface Connection {
  socket: Socket;
  /** Settles true once accepted, or false if the client left before its SYN got through. */
  accepted: Promise<boolean>;
  settle(isAccepted: boolean): void;
  isExempt: boolean;
  requests: number;
  idleSinceMs: number;
}

/**
 * Tomcat stops accepting at maxConnections. The kernel then holds acceptCount + 1 more, and drops further SYNs.
 * Node cannot stop accepting, so a socket past the limit is left unanswered for as long as its client would wait.
 */
export class ServletConnections {
  private readonly all = new WeakMap<Socket, Connection>();
  private readonly open = new Set<Connection>();
  private readonly backlog: Connection[] = [];

  constructor(
    server: Server,
    private readonly caps: Options<'caps'>,
  ) {
    connectionLimit.value = caps.maxConnections;
    openConnections.value = 0;
    server.keepAliveTimeout = 0;
    server.maxRequestsPerSocket = caps.maxKeepAliveRequests;
    server.on('connection', (socket: Socket) => this.arrive(socket));
    setInterval(() => this.sweep(), SWEEP_MS).unref();
  }

  /** A request in the backlog is served even if its client has left, as Tomcat serves it. */
  async serve(socket: Socket, work: () => Promise<void>): Promise<void> {
    const connection = this.all.get(socket) as Connection;
    connection.requests++;
    if (connection.isExempt) this.open.add(Object.assign(connection, { isExempt: false }));
    try {
      if (await connection.accepted) await work();
    } finally {
      connection.requests--;
      connection.idleSinceMs = performance.now();
      this.freeIfDone(connection);
    }
  }

  /** A connection that asks for metrics or administration leaves the count, until it is used for anything else. */
  exempt(socket: Socket): void {
    const connection = this.all.get(socket) as Connection;
    connection.isExempt = true;
    connection.settle(true);
    if (this.open.delete(connection)) this.acceptWaiting();
  }

  private arrive(socket: Socket): void {
    let settle: Connection['settle'] = () => {};
    const accepted = new Promise<boolean>((resolve) => (settle = resolve));
    const connection = { socket, accepted, settle, isExempt: false, requests: 0, idleSinceMs: 0 };
    this.all.set(socket, connection);
    socket.once('close', () => this.freeIfDone(connection));
    this.knock(connection, 0);
  }

  private knock(connection: Connection, attempt: number): void {
    if (connection.isExempt) return;
    const gapMs = SYN_RETRY_GAPS_MS[attempt];
    if (connection.socket.destroyed || gapMs === undefined) {
      connection.socket.destroy();
      connection.settle(false);
    } else if (this.backlog.length > this.caps.acceptCount) {
      setTimeout(() => this.knock(connection, attempt + 1), gapMs);
    } else {
      this.backlog.push(connection);
      this.acceptWaiting();
    }
  }

  private acceptWaiting(): void {
    while (this.open.size < this.caps.maxConnections && this.backlog.length > 0) {
      const connection = this.backlog.shift() as Connection;
      if (connection.isExempt || (connection.socket.destroyed && connection.requests === 0)) continue;
      connection.idleSinceMs = performance.now();
      this.open.add(connection);
      connection.settle(true);
    }
    openConnections.value = this.open.size;
  }

  private freeIfDone(connection: Connection): void {
    if (connection.socket.destroyed && connection.requests === 0 && this.open.delete(connection)) this.acceptWaiting();
  }

  private sweep(): void {
    const idleBeforeMs = performance.now() - this.caps.keepAliveTimeoutMs;
    for (const { socket, requests, idleSinceMs } of this.open)
      if (requests === 0 && idleSinceMs < idleBeforeMs) socket.destroy();
  }
}
