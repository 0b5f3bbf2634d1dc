import type { Socket } from 'node:net';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { buildConnector, Client, type Dispatcher, parseCookie } from 'undici';
import type { Playbook } from '../../../core/play/playbook.ts';
import { type Cookie, failedReply, MAX_BODY_BYTES } from '../../../core/play/transport.ts';
import type { Reply, Request, Session, Transport } from '../../../core/play/transport.ts';
import { Outcome } from '../../../core/sample.ts';

const FOR_EVER_MS = 2 ** 31 - 1;
const OUT_OF_SOCKETS = new Set(['EMFILE', 'ENFILE', 'EADDRNOTAVAIL', 'EADDRINUSE', 'ENOBUFS']);
const NOT_ASCII = /[\u0080-\uffff]/;

/** undici's own timeouts are off, since one timer covers an attempt from connecting to the last byte. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0, maxHeaderSize: 256 * 1024 };
const POOLED = { ...NO_TIMEOUTS, keepAliveTimeout: 30_000, keepAliveTimeoutThreshold: 500 };
/** Outwaits the server's Keep-Alive hint, so that the server is the one to close. */
const LEFT_OPEN = {
  ...NO_TIMEOUTS,
  keepAliveTimeout: FOR_EVER_MS,
  keepAliveMaxTimeout: FOR_EVER_MS,
  keepAliveTimeoutThreshold: -FOR_EVER_MS,
};

interface Site {
  origin: string;
  pathPrefix: string;
  options: Client.Options;
  connect: buildConnector.connector;
  timeoutMs: number;
  closesEach: boolean;
}

/** One socket at a time. undici's Pool scans its clients for a free one, which is slow with thousands. */
class Connection {
  readonly client: Client;
  private socket: Socket | undefined;

  constructor({ origin, options, connect }: Site) {
    this.client = new Client(origin, {
      ...options,
      connect: (address, connected) => void (this.socket = connect(address, connected) as unknown as Socket),
    });
  }

  /** Also stops a handshake, which the client alone would let go on. */
  destroy(): void {
    this.client.destroy(() => {});
    this.socket?.destroy();
  }
}

/** One request. It takes undici's raw callbacks, so that headers are decoded only when asked for. */
class Exchange implements Dispatcher.DispatchHandler, Reply {
  status = 0;
  failure: undefined;
  body = '';
  cookies: Cookie[] | undefined;
  private rawHeaders: Buffer[] = [];
  private readonly chunks: Buffer[] = [];
  private bodyBytes = 0;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly session: NodeSession,
    private readonly connection: Connection,
    private readonly wantsBody: boolean,
    private readonly resolve: (reply: Reply) => void,
    private readonly reject: (error: Error) => void,
  ) {
    this.timer = setTimeout(Exchange.timeOut, session.site.timeoutMs, this);
  }

  private static timeOut(exchange: Exchange): void {
    exchange.resolve(failedReply(Outcome.timeout));
    exchange.connection.destroy();
  }

  onConnect(): void {}

  onHeaders(status: number, rawHeaders: Buffer[]): boolean {
    this.status = status;
    this.rawHeaders = rawHeaders;
    return true;
  }

  onData(chunk: Buffer): boolean {
    if (this.wantsBody && (this.bodyBytes += chunk.length) <= MAX_BODY_BYTES) this.chunks.push(chunk);
    return true;
  }

  onComplete(): void {
    clearTimeout(this.timer);
    if (this.chunks.length > 0) this.body = this.decodeBody();
    const setCookies = this.valuesOf('set-cookie');
    if (setCookies) this.cookies = setCookies.flatMap(toCookie);
    this.session.release(this.connection);
    this.resolve(this);
  }

  onError(error: NodeJS.ErrnoException): void {
    clearTimeout(this.timer);
    this.connection.destroy();
    if (error.code === 'UND_ERR_INVALID_ARG' || error.code === 'UND_ERR_NOT_SUPPORTED') return this.reject(error);
    this.resolve(failedReply(OUT_OF_SOCKETS.has(error.code ?? '') ? Outcome.generatorLimit : Outcome.connectionError));
  }

  header(name: string): string | undefined {
    return this.valuesOf(name)?.join(', ');
  }

  private valuesOf(name: string): string[] | undefined {
    const { rawHeaders } = this;
    let values: string[] | undefined;
    for (let at = 0; at < rawHeaders.length; at += 2) {
      const key = rawHeaders[at]!;
      const mayMatch = key.length === name.length && (key[0]! | 0x20) === name.charCodeAt(0);
      if (mayMatch && key.toString('latin1').toLowerCase() === name) (values ??= []).push(String(rawHeaders[at + 1]));
    }
    return values;
  }

  private decodeBody(): string {
    const bytes = this.chunks.length === 1 ? this.chunks[0]! : Buffer.concat(this.chunks);
    const encoding = this.header('content-encoding');
    if (encoding === undefined || encoding === 'identity') return bytes.toString();
    return (encoding === 'br' ? brotliDecompressSync : unzipSync)(bytes, {
      maxOutputLength: MAX_BODY_BYTES,
    }).toString();
  }
}

function toCookie(header: string): Cookie[] {
  const cookie = parseCookie(header);
  if (!cookie) return [];
  const { name, value, path, maxAge, expires } = cookie;
  const isExpired = maxAge === undefined ? expires !== undefined && Number(expires) < Date.now() : maxAge <= 0;
  return [{ name, value, path, isExpired }];
}

/** Takes an idle connection, or opens one: a request never waits for another. */
class NodeSession implements Session {
  private readonly idle: Connection[] = [];

  constructor(readonly site: Site) {}

  send({ method, path, headers, body, wantsBody }: Request): Promise<Reply> {
    const { site } = this;
    const connection = this.idle.pop() ?? new Connection(site);
    // undici writes headers as Latin-1, so other text goes as its UTF-8 bytes, as it does from k6.
    const sent = headers.some((text) => NOT_ASCII.test(text))
      ? headers.map((text) => Buffer.from(text).toString('latin1'))
      : headers;
    return new Promise((resolve, reject) => {
      const options = {
        method,
        path: site.pathPrefix + path,
        headers: sent,
        body,
        reset: site.closesEach,
        blocking: false,
      };
      connection.client.dispatch(options, new Exchange(this, connection, wantsBody, resolve, reject));
    });
  }

  release(connection: Connection): void {
    if (!this.site.closesEach) this.idle.push(connection);
  }
}

export function nodeTransport({ urls, client, insecure }: Pick<Playbook, 'urls' | 'client' | 'insecure'>): Transport {
  const isPerUser = client.connection === 'keep-alive';
  const connect = buildConnector({ timeout: 0, rejectUnauthorized: !insecure });
  const sites = urls.map((url): Site => {
    const { origin, pathname } = new URL(url);
    return {
      origin,
      pathPrefix: pathname.replace(/\/$/, ''),
      options: isPerUser ? LEFT_OPEN : POOLED,
      connect,
      timeoutMs: client.timeoutMs,
      closesEach: client.connection === 'close',
    };
  });
  const shared = sites.map((site) => new NodeSession(site));
  return {
    session: (urlIndex) => (isPerUser ? new NodeSession(sites[urlIndex]!) : shared[urlIndex]!),
    now: () => performance.now(),
  };
}
