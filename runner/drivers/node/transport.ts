import type { Client } from 'undici';
import type { Playbook } from '../../../core/play/playbook.ts';
import type { Reply, Request, Session, Transport } from '../../../core/play/transport.ts';
import { Connection, connectorFor } from './connection.ts';
import { Exchange, type ExchangeOwner } from './exchange.ts';

const FOR_EVER_MS = 2 ** 31 - 1;
const OPENINGS_PER_TURN = 2;

const BASE: Client.Options = {
  // One timer of our own covers an attempt, from connecting to the last byte.
  headersTimeout: 0,
  bodyTimeout: 0,
  maxHeaderSize: 256 * 1024,
  // A connection never has two requests. Above 1, undici sends the next without waiting a turn of the event loop.
  pipelining: 2,
};
const POOLED = { ...BASE, keepAliveTimeout: 30_000, keepAliveTimeoutThreshold: 500 };
/** Outwaits the server's Keep-Alive hint, so that the server is the one to close. */
const LEFT_OPEN = {
  ...BASE,
  keepAliveTimeout: FOR_EVER_MS,
  keepAliveMaxTimeout: FOR_EVER_MS,
  keepAliveTimeoutThreshold: -FOR_EVER_MS,
};

interface Site extends Omit<ExchangeOwner, 'release'> {
  open(): Connection;
}

/** Sends on an idle connection, or else opens one: a request never waits for the server to answer another. */
class Pool implements Session, ExchangeOwner {
  readonly pathPrefix: string;
  readonly timeoutMs: number;
  readonly closesEach: boolean;
  private readonly idle: Connection[] = [];
  private readonly waiting: Exchange[] = [];
  private isOpening = false;

  constructor(
    private readonly site: Site,
    private readonly isShared: boolean,
  ) {
    ({ pathPrefix: this.pathPrefix, timeoutMs: this.timeoutMs, closesEach: this.closesEach } = site);
  }

  send(request: Request): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const exchange = new Exchange(this, request, resolve, reject);
      const connection = this.idle.pop() ?? (this.isShared ? undefined : this.site.open());
      if (connection) return exchange.sendOn(connection);
      this.waiting.push(exchange);
      if (!this.isOpening) this.openSome();
    });
  }

  release(connection: Connection): void {
    if (this.closesEach) return;
    if (this.waiting.length > 0) this.sendWaiting(connection);
    else this.idle.push(connection);
  }

  private sendWaiting(connection: Connection): void {
    const exchange = this.waiting.shift()!;
    exchange.sentMs = performance.now();
    exchange.sendOn(connection);
  }

  /**
   * Opening a connection costs ten requests' CPU. Opening one for every request that is due would keep the generator
   * from reading the answers that free the others, and so make it later still. Between turns it reads them.
   */
  private readonly openSome = (): void => {
    this.isOpening = this.waiting.length > 0;
    if (this.isOpening) setImmediate(this.openSome);
    for (let opened = 0; opened < OPENINGS_PER_TURN && this.waiting.length > 0; opened++) {
      this.sendWaiting(this.site.open());
    }
  };
}

export function nodeTransport({ urls, client, insecure }: Pick<Playbook, 'urls' | 'client' | 'insecure'>): Transport {
  const { connection: mode, timeoutMs } = client;
  const sites = urls.map((url): Site => {
    const { origin, protocol, pathname } = new URL(url);
    const connect = connectorFor(protocol, insecure);
    const open = (): Connection => new Connection(origin, mode === 'keep-alive' ? LEFT_OPEN : POOLED, connect);
    return { pathPrefix: pathname.replace(/\/$/, ''), timeoutMs, closesEach: mode === 'close', open };
  });
  const shared = sites.map((site) => new Pool(site, true));
  return {
    session: (urlIndex) => (mode === 'pooled' ? shared[urlIndex]! : new Pool(sites[urlIndex]!, false)),
    now: () => performance.now(),
  };
}
