import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { type Dispatcher, parseCookie } from 'undici';
import { type Cookie, MAX_BODY_BYTES, type Reply, type Request } from '../../../core/play/transport.ts';
import { Outcome } from '../../../core/sample.ts';
import type { Connection } from './connection.ts';

const OUT_OF_SOCKETS = new Set(['EMFILE', 'ENFILE', 'EADDRNOTAVAIL', 'EADDRINUSE', 'ENOBUFS']);
const NOT_ASCII = /[\u0080-\uffff]/;

export interface ExchangeOwner {
  readonly pathPrefix: string;
  readonly timeoutMs: number;
  readonly closesEach: boolean;
  release(connection: Connection): void;
}

/** undici writes headers as Latin-1, so other text goes as its UTF-8 bytes, as it does from k6. */
function asBytes(headers: string[]): string[] {
  for (let at = 1; at < headers.length; at += 2) {
    if (NOT_ASCII.test(headers[at]!)) return headers.map((text) => Buffer.from(text).toString('latin1'));
  }
  return headers;
}

function toCookie(header: string): Cookie[] {
  const cookie = parseCookie(header);
  if (!cookie) return [];
  const { name, value, path, maxAge, expires } = cookie;
  const isExpired = maxAge === undefined ? expires !== undefined && Number(expires) < Date.now() : maxAge <= 0;
  return [{ name, value, path, isExpired }];
}

/** One request. It takes undici's raw callbacks, so that headers are decoded only when asked for. */
export class Exchange implements Dispatcher.DispatchHandler, Reply {
  status = 0;
  failure: string | undefined;
  body = '';
  cookies: Cookie[] | undefined;
  sentMs: number | undefined;
  private connection!: Connection;
  private timer: NodeJS.Timeout | undefined;
  private rawHeaders: Buffer[] | undefined;
  private chunks: Buffer[] | undefined;
  private bodyBytes = 0;

  constructor(
    private readonly owner: ExchangeOwner,
    private readonly request: Request,
    private readonly resolve: (reply: Reply) => void,
    private readonly reject: (error: Error) => void,
  ) {}

  private static timeOut(exchange: Exchange): void {
    exchange.fail(Outcome.timeout);
  }

  sendOn(connection: Connection): void {
    const { pathPrefix, timeoutMs, closesEach: reset } = this.owner;
    const { method, path, headers, body } = this.request;
    this.connection = connection;
    this.timer = setTimeout(Exchange.timeOut, timeoutMs, this);
    connection.client.dispatch({ method, path: pathPrefix + path, headers: asBytes(headers), body, reset, blocking: false }, this);
  }

  onConnect(): void {}

  onHeaders(status: number, rawHeaders: Buffer[]): boolean {
    this.status = status;
    this.rawHeaders = rawHeaders;
    return true;
  }

  onData(chunk: Buffer): boolean {
    if (!this.request.wantsBody || (this.bodyBytes += chunk.length) > MAX_BODY_BYTES) return true;
    if (this.chunks) this.chunks.push(chunk);
    else this.chunks = [chunk];
    return true;
  }

  onComplete(): void {
    clearTimeout(this.timer);
    if (this.chunks) this.body = this.decode(this.chunks);
    this.cookies = this.valuesOf('set-cookie')?.flatMap(toCookie);
    this.resolve(this);
    this.owner.release(this.connection);
  }

  onError(error: NodeJS.ErrnoException): void {
    if (error.code === 'UND_ERR_INVALID_ARG' || error.code === 'UND_ERR_NOT_SUPPORTED') this.reject(error);
    this.fail(OUT_OF_SOCKETS.has(error.code ?? '') ? Outcome.generatorLimit : Outcome.connectionError);
  }

  header(name: string): string | undefined {
    return this.valuesOf(name)?.join(', ');
  }

  private fail(failure: string): void {
    // Destroying the connection reports an error of its own.
    if (this.failure) return;
    clearTimeout(this.timer);
    this.failure = failure;
    this.status = 0;
    this.resolve(this);
    this.connection.destroy();
  }

  private valuesOf(name: string): string[] | undefined {
    const { rawHeaders = [] } = this;
    let values: string[] | undefined;
    for (let at = 0; at < rawHeaders.length; at += 2) {
      const key = rawHeaders[at]!;
      const mayMatch = key.length === name.length && (key[0]! | 0x20) === name.charCodeAt(0);
      if (mayMatch && key.toString('latin1').toLowerCase() === name) (values ??= []).push(String(rawHeaders[at + 1]));
    }
    return values;
  }

  private decode(chunks: Buffer[]): string {
    const bytes = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
    const encoding = this.header('content-encoding');
    if (encoding === undefined || encoding === 'identity') return bytes.toString();
    const decompress = encoding === 'br' ? brotliDecompressSync : unzipSync;
    return decompress(bytes, { maxOutputLength: MAX_BODY_BYTES }).toString();
  }
}
