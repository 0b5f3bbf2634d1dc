import { randomBytes, randomInt } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import getPort from 'get-port';
import { UsageError } from '../../core/errors.ts';
import { type Child, spawnWatched } from './child.ts';

export const LOOPBACK = '127.0.0.1';

const START_TIMEOUT_MS = 180_000;
const STOP_TIMEOUT_MS = 15_000;
const OUTPUT_KEPT_CHARS = 16_000;
const FAILURE_LINES_SHOWN = 8;
const PORT_ATTEMPTS = 5;

export interface ServerSpec {
  title: string;
  command: string[];
  env?: NodeJS.ProcessEnv;
  port: number;
  /** With its password, where it has one. */
  url: string;
  /** What it prints once it takes connections. */
  ready: RegExp;
}

/** 32 characters, the most that MySQL takes as a replication password. */
export function newSecret(): string {
  return randomBytes(16).toString('hex');
}

/**
 * Below the ports of outgoing connections, so that load cannot take the port of a server while it restarts,
 * and above those that fetch and browsers refuse.
 */
export function freePort(): Promise<number> {
  return getPort({ host: LOOPBACK, port: Array.from({ length: 20 }, () => randomInt(11_000, 32_000)) });
}

/** A process that can be stopped, killed and started again at the same address. */
export class Server {
  /** The end of what it printed. */
  output = '';
  private child: Child | undefined;

  constructor(readonly spec: ServerSpec) {}

  get url(): string {
    return this.spec.url;
  }

  /** Undefined while it is down. */
  get pid(): number | undefined {
    return this.child?.pid;
  }

  async start(signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    if (this.child) return;
    const child = (this.child = spawnWatched(this.spec.command, this.spec.env));
    this.output = '';
    child.once('exit', () => (this.child = undefined));
    const giveUp = (): void => void child.kill('SIGKILL');
    const timer = setTimeout(giveUp, START_TIMEOUT_MS);
    // Many servers may start at once on one signal.
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener('abort', giveUp);
    const isReady = await new Promise<boolean>((resolve) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding('utf8').on('data', (text: string) => {
          this.output = (this.output + text).slice(-OUTPUT_KEPT_CHARS);
          if (this.spec.ready.test(this.output)) resolve(true);
        });
      }
      child.once('close', () => resolve(false)).once('error', () => resolve(false));
    });
    clearTimeout(timer);
    signal?.removeEventListener('abort', giveUp);
    if (isReady) return;
    signal?.throwIfAborted();
    throw new UsageError(`${this.spec.title} did not start: ${this.lastWords()}`);
  }

  /** Asks it to finish its work, and kills it if it takes too long. */
  async stop(): Promise<void> {
    const child = this.child;
    if (!child) return;
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    child.kill('SIGTERM');
    child.kill('SIGCONT');
    await once(child, 'exit');
    clearTimeout(timer);
  }

  async kill(): Promise<void> {
    if (this.child?.kill('SIGKILL')) await once(this.child, 'exit');
  }

  freeze(): void {
    this.child?.kill('SIGSTOP');
  }

  thaw(): void {
    this.child?.kill('SIGCONT');
  }

  /** The end of its output, without its password. */
  lastWords(): string {
    const { password } = new URL(this.url);
    const text = password ? this.output.replaceAll(password, '***') : this.output;
    return text.trim().split('\n').slice(-FAILURE_LINES_SHOWN).join('\n') || 'it printed nothing';
  }
}

/** Another program can take a free port before the server binds it, so a clash is tried again elsewhere. */
export async function startServer(
  describe: (port: number) => ServerSpec | Promise<ServerSpec>,
  { port, signal }: { port?: number | undefined; signal?: AbortSignal | undefined },
): Promise<Server> {
  for (let attempt = 1; ; attempt++) {
    const server = new Server(await describe(port || (await freePort())));
    try {
      await server.start(signal);
      return server;
    } catch (error) {
      if (!/already in use|EADDRINUSE/i.test(server.output)) throw error;
      if (port) throw new UsageError(`Port ${port} is in use. Choose another, or leave it out to get a free one.`);
      if (attempt === PORT_ATTEMPTS) throw error;
    }
  }
}

/** Like Promise.all, but waits for every start, so that a failure leaves nothing still starting. */
export async function allStarted<T extends readonly unknown[] | []>(
  starts: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(starts);
  return Promise.all(starts);
}

/** Where a server listens, and the URL that reaches it from this machine. */
export function httpAddress(host: string, port: number): { listen: string; url: string } {
  const listen = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  return { listen, url: `http://${host === '0.0.0.0' ? `${LOOPBACK}:${port}` : listen}` };
}
