// One side of a comparison: a server that is up already, or a command that is started afresh for each run.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { GateConfig } from '../core/config/gate.ts';
import { UsageError } from '../core/errors.ts';
import { formatMs } from '../core/format.ts';
import { type Child, spawnWatched } from '../runner/stack/child.ts';
import { freePort, LOOPBACK } from '../runner/stack/server.ts';

const POLL_EVERY_MS = 50;
const STOP_WITHIN_MS = 10_000;
const OUTPUT_SHOWN_CHARS = 1000;

export interface Side {
  name: 'base' | 'candidate';
  /** A URL or a shell command. */
  source: string;
}

export interface Running {
  url: string;
  /** Of a command. */
  pid?: number;
}

export interface StartOptions extends Pick<GateConfig['compare'], 'readyPath' | 'readyWithin'> {
  /** The file's target. Where it is on this machine, a command is given its port and path. */
  target: URL | undefined;
  signal: AbortSignal | undefined;
}

export function isUrl({ source }: Side): boolean {
  return /^https?:\/\/\S+$/i.test(source);
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}

/** A port that is taken is never used, or the load would go to whatever holds it. */
async function addressFor(target: URL | undefined): Promise<{ port: number; url: string }> {
  const isLocal = target?.port && ['localhost', LOOPBACK].includes(target.hostname);
  const port = isLocal && (await isFree(Number(target.port))) ? Number(target.port) : await freePort();
  return { port, url: `http://${isLocal ? target.hostname : LOOPBACK}:${port}${target?.pathname ?? ''}` };
}

function hasEnded(child: Child): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

function signalGroup(child: Child, signal: NodeJS.Signals): void {
  try {
    process.kill(-child.pid, signal);
  } catch {
    // The whole group has ended already.
  }
}

async function stop(child: Child): Promise<void> {
  if (!hasEnded(child)) {
    const timer = setTimeout(() => signalGroup(child, 'SIGKILL'), STOP_WITHIN_MS);
    signalGroup(child, 'SIGTERM');
    await once(child, 'exit');
    clearTimeout(timer);
    signalGroup(child, 'SIGKILL');
  }
  // A process that left the group may still hold these open.
  child.stdout.destroy();
  child.stderr.destroy();
}

async function answers(url: URL, timeoutMs: number, signal: AbortSignal | undefined): Promise<boolean> {
  const signals = [AbortSignal.timeout(Math.ceil(timeoutMs)), ...(signal ? [signal] : [])];
  const request = { redirect: 'manual', headers: { connection: 'close' }, signal: AbortSignal.any(signals) } as const;
  const response = await fetch(url, request).catch(() => undefined);
  await response?.body?.cancel();
  return response !== undefined && response.status < 500;
}

/** Resolves to what went wrong, or to undefined once the server answers. */
async function awaitReady(child: Child, url: string, options: StartOptions): Promise<string | undefined> {
  const { readyPath, readyWithin, signal } = options;
  const readyUrl = new URL(new URL(url).origin + readyPath);
  const deadlineMs = Date.now() + readyWithin;
  for (let leftMs = readyWithin; leftMs > 0; leftMs = deadlineMs - Date.now()) {
    if (await answers(readyUrl, leftMs, signal)) return undefined;
    if (hasEnded(child))
      return `ended with ${child.signalCode ?? `code ${child.exitCode}`} before it answered. It must stay in the foreground`;
    await sleep(POLL_EVERY_MS, undefined, { signal });
  }
  return `did not answer at ${readyUrl} within ${formatMs(readyWithin)}. It must listen on $PORT or {{port}}`;
}

/** A command's whole process group is stopped afterwards, and dies with this process however that ends. */
export async function withSide<T>(
  side: Side,
  options: StartOptions,
  use: (running: Running) => Promise<T>,
): Promise<T> {
  if (isUrl(side)) return use({ url: side.source });
  const { port, url } = await addressFor(options.target);
  // With a trap, the shell waits for the server to finish stopping.
  const script = `trap exit TERM\n${side.source.replaceAll('{{port}}', String(port))}`;
  const child = spawnWatched(['/bin/sh', '-c', script], { PORT: String(port) });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-OUTPUT_SHOWN_CHARS)));
  try {
    const problem = await awaitReady(child, url, options);
    if (problem) throw new UsageError(`The ${side.name} command ${problem}.\n${output}`.trim());
    return await use({ url, pid: child.pid });
  } finally {
    await stop(child);
  }
}
