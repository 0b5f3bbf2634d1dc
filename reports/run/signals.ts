import type { Signal } from '../../core/evidence.ts';
import { formatNumber } from '../../core/format.ts';
import type { Block, Chart, Mark, Section, Series } from '../document.ts';
import { firstOf } from '../text.ts';

const SERIES_PER_CHART = 5;
const OPEN_CHARTS = 6;
const MAX_CHARTS = 80;
/** The signals that most often explain a run, the likeliest first. */
const TELLING = [
  /cpuSeconds$/i,
  /^app\.(threads|connections|dbPool|queue)/,
  /lockWait/,
  /^redis\.commands/,
  /^mysql\.queries/,
];
const MIN_RATE_SPAN_MS = 100;
/** A limit this many times the peak would flatten the line, so it is only named. */
const FAR_LIMIT_RATIO = 5;

/** A counter that falls has restarted, so the rate across that step is unknown. So is one over an instant. */
function rateOf({ points }: Signal): Series['points'] {
  return points.slice(1).map(([timeMs, value], index) => {
    const [previousMs, previous] = points[index] ?? [timeMs, value];
    const isKnown = value >= previous && timeMs - previousMs >= MIN_RATE_SPAN_MS;
    return [(previousMs + timeMs) / 2, isKnown ? ((value - previous) * 1000) / (timeMs - previousMs) : null];
  });
}

function unitOf({ name, unit, kind }: Signal): string {
  if (kind === 'gauge') return unit;
  return /cpu_?seconds/i.test(name) ? 'cores busy' : unit ? `${unit}/s` : 'per second';
}

function isFlat({ points }: Signal): boolean {
  return points.every(([, value]) => value === points[0]?.[1]);
}

function rankOf(signal: Signal): number {
  const telling = TELLING.findIndex((pattern) => pattern.test(signal.name));
  return isFlat(signal) ? TELLING.length + 1 : telling < 0 ? TELLING.length : telling;
}

function chartOf(signals: Signal[], source: string, yLabel: string, marks: Mark[]): Chart {
  const series = signals.map((signal) => ({
    name: signal.name,
    // A probe's first reading is taken just before the run starts.
    points: (signal.kind === 'counter' ? rateOf(signal) : signal.points).map(
      ([timeMs, value]): Series['points'][number] => [Math.max(0, timeMs), value],
    ),
  }));
  const title = series.length === 1 ? String(series[0]?.name) : source;
  return { type: 'chart', title, x: 'time', yLabel, series, marks, compact: true };
}

/** X.max is the configured limit of X. */
function limitOf({ name }: Signal, signals: Signal[]): number | undefined {
  return signals.find((signal) => signal.name === `${name}.max`)?.points[0]?.[1];
}

/** The first pool that filled, of those whose limit is known. */
export function firstExhausted(signals: Signal[]): { name: string; limit: number; timeMs: number } | undefined {
  const exhausted = signals.flatMap((signal) => {
    const limit = limitOf(signal, signals);
    const full = limit && signal.points.find(([, value]) => value >= limit);
    return limit && full ? { name: signal.name, limit, timeMs: full[0] } : [];
  });
  return exhausted.sort((a, b) => a.timeMs - b.timeMs)[0];
}

function withLimit(chart: Chart, max: number): Chart {
  const isNear = chart.series.some(({ points }) => points.some(([, value]) => Number(value) * FAR_LIMIT_RATIO > max));
  const label = `limit ${formatNumber(max)}`;
  return isNear ? { ...chart, limit: { y: max, label } } : { ...chart, yLabel: `${chart.yLabel}, ${label}` };
}

/** Small charts on the run's time axis. Signals of one source and unit share one, and CPU is drawn together. */
export function signalCharts(signals: Signal[], marks: Mark[]): Chart[] {
  const isLimit = (signal: Signal): boolean => signal.name.endsWith('.max') && isFlat(signal);
  const measured = signals.filter((signal) => !isLimit(signal));
  const groups = new Map<string, { source: string; unit: string; members: Signal[] }>();
  for (const signal of measured.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const unit = unitOf(signal);
    const source = unit === 'cores busy' ? 'CPU' : signal.name.replace(/\.[^.]*$/, '');
    const key = limitOf(signal, signals) === undefined ? `${source}\n${unit}\n${signal.kind}` : signal.name;
    const group = groups.get(key) ?? { source, unit, members: [] };
    groups.set(key, group);
    group.members.push(signal);
  }
  return [...groups.values()].flatMap(({ source, unit, members }) =>
    Array.from({ length: Math.ceil(members.length / SERIES_PER_CHART) }, (_, index) => {
      const chart = chartOf(
        members.slice(index * SERIES_PER_CHART, (index + 1) * SERIES_PER_CHART),
        source,
        unit,
        marks,
      );
      const max = members[0] && limitOf(members[0], signals);
      return max ? withLimit(chart, max) : chart;
    }),
  );
}

export function signalSections(signals: Signal[], marks: Mark[]): { telling: Section; others: Section } {
  const charts = signalCharts(signals, marks);
  const { shown, rest } = firstOf(charts.slice(OPEN_CHARTS), MAX_CHARTS - OPEN_CHARTS);
  const restBlocks: Block[] = rest
    ? [{ type: 'text', text: `${rest} charts. The run directory holds every signal.` }]
    : [];
  return {
    telling: { title: 'Server signals', detail: true, blocks: charts.slice(0, OPEN_CHARTS) },
    others: { title: 'More signals', detail: true, folded: true, blocks: [...shown, ...restBlocks] },
  };
}
