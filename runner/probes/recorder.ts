import type { Signal } from '../../core/evidence.ts';
import type { Reading, Source } from './source.ts';

export const MAX_POINTS = 2000;
const MAX_SIGNALS = 200;

type Point = Signal['points'][number];

/** A signal that halves its resolution when full. It keeps a gauge's peaks, and always its first and last points. */
class Series {
  private points: Point[] = [];
  private pending: Point | undefined;
  private last: Point | undefined;
  private stride = 1;
  private skipped = 0;

  constructor(private readonly head: Omit<Signal, 'points'>) {}

  add(point: Point): void {
    this.last = point;
    this.pending = this.pending ? this.merge(this.pending, point) : point;
    if (++this.skipped < this.stride) return;
    this.points.push(this.pending);
    this.pending = undefined;
    this.skipped = 0;
    if (this.points.length > MAX_POINTS) this.halve();
  }

  toSignal(zeroEpochMs: number): Signal {
    const points = [...new Set([...this.points, this.pending, this.last])].filter((point) => point !== undefined);
    return { ...this.head, points: points.map(([epochMs, value]) => [Math.round(epochMs - zeroEpochMs), value]) };
  }

  private merge(earlier: Point, later: Point): Point {
    return earlier[1] > later[1] ? earlier : later;
  }

  private halve(): void {
    const old = this.points;
    this.points = old.flatMap((point, i) => (i % 2 ? [] : [this.merge(old[i - 1] ?? point, point)]));
    this.stride *= 2;
  }
}

/** Joins the sources' readings into signals. Counters start at 0 and survive a server's restart. */
export class Recorder {
  private readonly series = new Map<string, Series>();
  private readonly totals = new Map<string, number>();
  private readonly previous = new Map<Source, Map<string, Reading>>();
  private lastRoundMs = 0;

  /** Takes the readings of the sources that answered. */
  record(epochMs: number, round: Map<Source, Reading[]>): void {
    const joined = new Map<string, Reading>();
    for (const [source, readings] of round) {
      for (const reading of this.sincePrevious(source, readings)) {
        const other = joined.get(reading.name);
        joined.set(reading.name, other ? join(other, reading) : reading);
      }
    }
    for (const reading of joined.values()) this.add(epochMs, reading);
    this.lastRoundMs = epochMs;
  }

  signals(zeroEpochMs: number): Signal[] {
    return [...this.series.values()].map((series) => series.toSignal(zeroEpochMs));
  }

  private sincePrevious(source: Source, readings: Reading[]): Reading[] {
    const keyOf = (reading: Reading): string => `${reading.name}\n${reading.part}`;
    const previous = this.previous.get(source);
    this.previous.set(source, new Map(readings.map((reading) => [keyOf(reading), reading])));
    return readings.map((reading) => {
      if (reading.kind === 'level' || reading.kind === 'peak') return reading;
      const before = previous ? previous.get(keyOf(reading)) : reading;
      // A counter that is new, or fell, began again at 0.
      if (!before || reading.value < before.value) return reading;
      return { ...reading, value: reading.value - before.value, count: (reading.count ?? 0) - (before.count ?? 0) };
    });
  }

  private add(epochMs: number, { name, unit, kind, value, count }: Reading): void {
    if (kind === 'mean' && !count) return;
    let series = this.series.get(name);
    if (!series) {
      if (this.series.size >= MAX_SIGNALS) return;
      series = new Series({ name, unit, kind: kind === 'counter' ? 'counter' : 'gauge' });
      this.series.set(name, series);
      // Micrometer shows a counter only once it has counted something.
      if (kind === 'counter' && value > 0) series.add([this.lastRoundMs, 0]);
    }
    if (kind === 'counter') this.totals.set(name, (this.totals.get(name) ?? 0) + value);
    series.add([epochMs, this.totals.get(name) ?? (kind === 'mean' ? value / (count as number) : value)]);
  }
}

function join(a: Reading, b: Reading): Reading {
  const value = a.kind === 'peak' ? Math.max(a.value, b.value) : a.value + b.value;
  return { ...a, value, count: (a.count ?? 0) + (b.count ?? 0) };
}
