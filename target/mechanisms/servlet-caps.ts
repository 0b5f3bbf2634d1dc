import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Limiter, Refused } from '../bounds/limiter.ts';
import { noteFailure } from '../jobs.ts';
import { counter, gauge, histogram } from '../metrics.ts';
import type { Options } from '../settings.ts';
import type { Database } from '../stores/database.ts';
import { ServletConnections } from './servlet-connections.ts';

const MAX_OVERSLEEP_MS = 5;

const busyThreads = gauge('busy_threads', 'Worker threads in use.', NaN);
const threadLimit = gauge('threads_max', 'maxThreads.', NaN);
const threadHold = histogram('thread_hold_seconds', 'Time for which a request held a worker thread.');
const closed = counter('caps_rejections', 'Sockets closed because the queue for worker threads was full.');

function burnCpu(ms: number): void {
  const spentMs = (): number => {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
  };
  // CPU time and not the clock, so that a process which shares its core still pays in full.
  for (const untilMs = spentMs() + ms; spentMs() < untilMs;);
}

/** Makes the service stand in for a servlet container: workers, their queue, connections, and added work. */
export class ServletCaps {
  readonly connections: ServletConnections;
  private readonly threads: Limiter;
  private readonly coreFreeAtMs: number[];
  private oversleptMs = 0;

  constructor(
    server: Server,
    private readonly caps: Options<'caps'>,
    private readonly pool: Database,
  ) {
    this.coreFreeAtMs = Array<number>(caps.cores ?? 0).fill(0);
    this.connections = new ServletConnections(server, caps);
    // With no maxQueueSize, maxConnections is what bounds the queue.
    const maxWaiting = caps.maxQueueSize ?? caps.maxConnections;
    this.threads = new Limiter('the thread queue', { size: caps.maxThreads, maxWaiting });
    threadLimit.value = caps.maxThreads;
    busyThreads.value = 0;
  }

  /** As in Tomcat, a request waits silently, is served even after its client has left, and a full queue sends no 503. */
  async serve({ socket }: IncomingMessage, response: ServerResponse, handle: () => unknown): Promise<void> {
    try {
      await this.connections.serve(socket, () => this.threads.run(() => this.work(handle)));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      closed.value++;
      socket.destroy();
    }
    if (response.statusCode === 503) socket.end();
  }

  private async work(handle: () => unknown): Promise<void> {
    const { cpuPerRequestMs, serviceTimeMs, serviceTimeDistribution, cores, dbTimeMs } = this.caps;
    const startMs = performance.now();
    busyThreads.value++;
    try {
      const factor = serviceTimeDistribution === 'exponential' ? -Math.log(1 - Math.random()) : 1;
      const cpuMs = cpuPerRequestMs * factor;
      if (!cores && cpuMs > 0) burnCpu(cpuMs);
      // The service time is all the time on a thread apart from the stores, so it includes the CPU.
      const waitMs = (cores ? this.reserveCore(cpuMs) : 0) + Math.max(0, serviceTimeMs * factor - cpuMs);
      if (waitMs > 0) await this.pause(waitMs);
      if (dbTimeMs > 0)
        await this.pool
          .write('DO SLEEP(?)', [dbTimeMs / 1000])
          .catch((error) => noteFailure('added database time', error));
      await handle();
    } finally {
      busyThreads.value--;
      threadHold.observeSince(startMs);
    }
  }

  /** Stand-in cores are booked, not burnt, so a small machine can play a large one. Returns the ms until done. */
  private reserveCore(cpuMs: number): number {
    const nowMs = performance.now();
    const freeAtMs = Math.min(...this.coreFreeAtMs);
    const doneAtMs = Math.max(nowMs, freeAtMs) + cpuMs;
    this.coreFreeAtMs[this.coreFreeAtMs.indexOf(freeAtMs)] = doneAtMs;
    return doneAtMs - nowMs;
  }

  /** Timers fire in whole ms, and late. Each pause makes up for earlier ones, which keeps the mean true. */
  private async pause(ms: number): Promise<void> {
    const madeUpMs = Math.max(-1, Math.min(this.oversleptMs, 2));
    this.oversleptMs -= madeUpMs;
    const wantedMs = ms - madeUpMs;
    const startMs = performance.now();
    if (wantedMs >= 0.5) await sleep(Math.round(wantedMs));
    this.oversleptMs = Math.min(MAX_OVERSLEEP_MS, this.oversleptMs + performance.now() - startMs - wantedMs);
  }
}
