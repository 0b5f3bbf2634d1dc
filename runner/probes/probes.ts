import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UsageError } from '../../core/errors.ts';
import type { Signal } from '../../core/evidence.ts';
import { mysqlSource } from './mysql.ts';
import { processSource } from './processes.ts';
import { prometheusSource } from './prometheus.ts';
import { Recorder } from './recorder.ts';
import { redisSource } from './redis.ts';
import { probeUrl, type Reading, type Source } from './source.ts';

const READING_WAIT_MS = 1000;

export type Pids = Partial<Record<'app' | 'mysql' | 'proxy', (number | string)[]>>;

/** The file's `probes` section fits this, once its templates are filled in. */
export interface ProbeOptions {
  redisUrls?: string[];
  /** The primary first. */
  mysqlUrls?: string[];
  prometheusUrls?: string[];
  headers?: Record<string, string>;
  metrics?: string[];
  /** A function is asked at each reading, for processes that may restart. */
  pids?: Pids | (() => Pids);
  everyMs?: number;
}

export interface Probes {
  /** Takes a last reading and closes every connection. Times become ms from `zeroEpochMs`. It never throws. */
  stop(zeroEpochMs: number): Promise<Signal[]>;
}

/** Several databases on one server are one thing to sample. */
function servers(texts: string[], key: string): URL[] {
  const urls = texts.map((text) => probeUrl(text, key));
  return urls.filter((url, i) => urls.findIndex((other) => other.host === url.host) === i);
}

function processSources({ pids = {} }: ProbeOptions): Map<string, Source> {
  const hasProc = existsSync('/proc/self/stat');
  if (typeof pids === 'function' && !hasProc) return new Map();
  const current = typeof pids === 'function' ? pids : (): Pids => pids;
  const tiers = (Object.keys(current()) as (keyof Pids)[]).filter((tier) => current()[tier]?.length);
  return new Map(
    tiers.map((tier) => {
      const ids = (): number[] => (current()[tier] ?? []).map(Number);
      const missing = typeof pids === 'function' ? undefined : ids().find((pid) => !existsSync(`/proc/${pid}`));
      if (missing === undefined) return [tier, processSource(tier, ids)];
      const cause = hasProc ? `no process ${missing} runs on this machine` : 'only Linux has the /proc that it reads';
      throw new UsageError(`probes.pids.${tier}: ${cause}. Correct it, or use probes.prometheus instead.`);
    }),
  );
}

function sourcesFor(options: ProbeOptions): Source[] {
  const { redisUrls = [], mysqlUrls = [], prometheusUrls = [], headers = {}, metrics = [] } = options;
  const processes = processSources(options);
  const redis = servers(redisUrls, 'redis');
  const without = new Set(processes.has('app') ? ['app.cpuSeconds', 'app.memoryMiB'] : []);
  return [
    ...redis.map((url, i) => redisSource(url, redis.length > 1 ? i + 1 : undefined)),
    ...servers(mysqlUrls, 'mysql').map(mysqlSource),
    ...prometheusUrls.map((url) => prometheusSource(probeUrl(url, 'prometheus'), { headers, metrics, without })),
    ...processes.values(),
  ];
}

function finite(readings: Reading[]): Reading[] {
  return readings.filter(({ value }) => Number.isFinite(value));
}

/** A probe that cannot be read at the start is a mistake in the file, and is better said before the load than after. */
async function firstRound(sources: Source[]): Promise<Map<Source, Reading[]>> {
  const read = async (source: Source): Promise<[Source, Reading[]]> => {
    try {
      return [source, finite(await source.read())];
    } catch (error) {
      const cause = messageOf(error) || (error as NodeJS.ErrnoException).code;
      throw new UsageError(`Cannot read ${source.label}: ${cause}. Check the probes section, or leave this one out.`);
    }
  };
  try {
    return new Map(await Promise.all(sources.map(read)));
  } catch (error) {
    for (const source of sources) source.close();
    throw error;
  }
}

/** Samples servers, read-only, from now until `stop`. One that stops answering leaves a gap, and is tried again. */
export async function startProbes(options: ProbeOptions): Promise<Probes> {
  const { everyMs = 1000 } = options;
  const sources = sourcesFor(options);
  const recorder = new Recorder();
  const first = await firstRound(sources);
  recorder.record(Date.now(), first);

  // A frozen server keeps its one reading in flight, and delays no other source.
  const inFlight = new Set<Source>();
  async function sample(waitMs: number): Promise<void> {
    const epochMs = Date.now();
    const round = new Map<Source, Reading[]>();
    const read = async (source: Source): Promise<void> => {
      inFlight.add(source);
      const readings = await source.read().catch(() => undefined);
      inFlight.delete(source);
      if (readings) round.set(source, finite(readings));
    };
    const idle = sources.filter((source) => !inFlight.has(source));
    await Promise.race([Promise.all(idle.map(read)), sleep(waitMs, undefined, { ref: false })]);
    recorder.record(epochMs, round);
  }

  let sampling = Promise.resolve();
  const timer = setInterval(
    () => (sampling = sampling.then(() => sample(Math.min(everyMs * 0.8, READING_WAIT_MS)))),
    everyMs,
  ).unref();
  return {
    async stop(zeroEpochMs) {
      clearInterval(timer);
      await sampling;
      await sample(READING_WAIT_MS);
      for (const source of sources) source.close();
      return recorder.signals(zeroEpochMs);
    },
  };
}
