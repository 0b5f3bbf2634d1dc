import type { Evidence, Signal } from '../../core/evidence.ts';
import { Outcome, type Sample, type Sink } from '../../core/sample.ts';
import { type Estimate, marginOf } from './least-squares.ts';

/** Sums from which a mean and a spread can be had, and which add up across runs. */
export interface Moments {
  count: number;
  sumMs: number;
  sumSquaresMs: number;
}

/** The served requests of one step that ended in one outcome, each timed from when it was really sent. */
export interface Answers extends Moments {
  step: string;
  outcome: string;
}

/** One steady rate, played for a few seconds. */
export interface LoadStep {
  usersPerSecond: number;
  /** How long users kept arriving. */
  seconds: number;
  requests: number;
  /** Served requests over the time from the first answer to the last. */
  servedPerSecond: number;
  answers: Answers[];
  signals: Signal[];
}

/** What is known of each application server without loading it. A limit that a probe reads comes first. */
export interface Limits {
  servers: number;
  cores?: number | undefined;
  maxThreads?: number | undefined;
  maxConnections?: number | undefined;
}

/** Gathers a run's samples into a `LoadStep`. */
export class StepTally implements Sink {
  private readonly answers = new Map<string, Answers>();
  private requests = 0;
  private firstEndMs = Infinity;
  private lastEndMs = -Infinity;

  sample({ step, outcome, fate, startMs, endMs }: Sample): void {
    this.requests++;
    if (fate === 'unserved') return;
    const key = `${step}\n${outcome}`;
    const answers = this.answers.get(key) ?? { step, outcome, count: 0, sumMs: 0, sumSquaresMs: 0 };
    this.answers.set(key, answers);
    answers.count++;
    answers.sumMs += endMs - startMs;
    answers.sumSquaresMs += (endMs - startMs) ** 2;
    this.firstEndMs = Math.min(this.firstEndMs, endMs);
    this.lastEndMs = Math.max(this.lastEndMs, endMs);
  }

  userEnd(): void {}

  finish(usersPerSecond: number, seconds: number, signals: Signal[]): LoadStep {
    const answers = [...this.answers.values()];
    const servedPerSecond = pooled(answers).count / Math.max(seconds, (this.lastEndMs - this.firstEndMs) / 1000);
    return { usersPerSecond, seconds, requests: this.requests, servedPerSecond, answers, signals };
  }
}

/** Of a run at one steady rate. */
export function loadStepOf(evidence: Evidence, usersPerSecond: number, durationMs: number): LoadStep {
  const tally = new StepTally();
  evidence.replay(tally);
  return tally.finish(usersPerSecond, durationMs / 1000, evidence.signals);
}

export function sum<T>(items: T[], of: (item: T) => number): number {
  return items.reduce((total, item) => total + of(item), 0);
}

export function pooled(parts: Moments[]): Moments {
  return {
    count: sum(parts, (part) => part.count),
    sumMs: sum(parts, (part) => part.sumMs),
    sumSquaresMs: sum(parts, (part) => part.sumSquaresMs),
  };
}

export function deviationMs({ count, sumMs, sumSquaresMs }: Moments): number {
  return count < 2 ? 0 : Math.sqrt(Math.max(0, sumSquaresMs - sumMs ** 2 / count) / (count - 1));
}

export function meanMs(moments: Moments): Estimate {
  const { count, sumMs } = moments;
  return { value: sumMs / count, margin: marginOf(deviationMs(moments) / Math.sqrt(count), count - 1) };
}

export function wins({ answers }: LoadStep): number {
  return sum(answers, ({ outcome, count }) => (outcome === Outcome.won ? count : 0));
}

/** Requests inside the system at once, by Little's law. */
export function concurrency(step: LoadStep): number {
  const { count, sumMs } = pooled(step.answers);
  return count === 0 ? 0 : (step.servedPerSecond * sumMs) / count / 1000;
}

function pointsOf({ signals }: LoadStep, name: string): Signal['points'] {
  return signals.find((signal) => signal.name === name)?.points ?? [];
}

export function highest(step: LoadStep, name: string): number | undefined {
  const points = pointsOf(step, name);
  return points.length === 0 ? undefined : Math.max(...points.map(([, value]) => value));
}

/** How much a counter grew, and over how long it was watched. */
export interface Growth {
  amount: number;
  seconds: number;
}

export function growth(step: LoadStep, name: string): Growth | undefined {
  const points = pointsOf(step, name);
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || first === last) return undefined;
  return { amount: last[1] - first[1], seconds: (last[0] - first[0]) / 1000 };
}

/** An older Micrometer has no CPU counter, only the share of all cores used since the last scrape. */
export function appCpu(step: LoadStep, { servers }: Limits): Growth | undefined {
  const shares = pointsOf(step, 'app.cpuShare');
  const cores = highest(step, 'app.cores.max');
  const counted = growth(step, 'app.cpuSeconds');
  if (counted || !cores || shares.length < 2) return counted;
  const spans = shares.slice(1).map(([timeMs, share], i) => ({ seconds: (timeMs - shares[i]![0]) / 1000, share }));
  const amount = sum(spans, ({ seconds, share }) => seconds * share * cores * servers);
  return { amount, seconds: sum(spans, ({ seconds }) => seconds) };
}

/** Requests that locked the hot row: a sale's winners, or else as many as made an UPDATE. */
export function writes(step: LoadStep, isSale: boolean): number {
  return isSale ? wins(step) : Math.min(step.requests, growth(step, 'mysql.updates')?.amount ?? 0);
}

export function redisNodeCpu(step: LoadStep): number[] {
  const nodes = step.signals.filter(({ name }) => /^redis\.node\d+\.cpuSeconds$/.test(name)).map(({ name }) => name);
  return (nodes.length > 0 ? nodes : ['redis.cpuSeconds']).flatMap((name) => growth(step, name)?.amount ?? []);
}

export interface Use {
  resource: string;
  share: number;
}

/** Fewer writes say nothing of how often one waits. */
const MIN_WRITES = 10;

/** The most used resource of those that were probed. */
export function busiest(step: LoadStep, limits: Limits): Use | undefined {
  const { servers, cores = highest(step, 'app.cores.max') } = limits;
  const maxThreads = highest(step, 'app.threads.max') ?? limits.maxThreads;
  const perSecond = (amount: number | undefined): number => (amount ?? NaN) / step.seconds;
  const grown = (name: string): number => growth(step, name)?.amount ?? NaN;
  const written = writes(step, wins(step) > 0);
  const shares = {
    'app.cpu': perSecond(appCpu(step, limits)?.amount) / (servers * (cores ?? NaN)),
    'app.threads': concurrency(step) / (servers * (maxThreads ?? NaN)),
    'app.dbPool': perSecond(grown('app.dbHoldSeconds')) / (servers * (highest(step, 'app.dbPool.max') ?? NaN)),
    'redis.node': perSecond(Math.max(...redisNodeCpu(step))),
    'mysql.hotRow': written < MIN_WRITES ? NaN : grown('mysql.lockWaits') / written,
  };
  return Object.entries(shares)
    .filter(([, share]) => Number.isFinite(share))
    .map(([resource, share]) => ({ resource, share }))
    .sort((a, b) => b.share - a.share)[0];
}
