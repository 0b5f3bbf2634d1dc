// A chart as a page carries it: coloured, and bounded in series, points and marks however large the run was.
import type { Chart, Color, Mark, Section, Series } from '../document.ts';

/** Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness. */
export const COLORS: Record<Color, string> = {
  blue: '#0072b2',
  red: '#d55e00',
  green: '#009e73',
  orange: '#e69f00',
  purple: '#cc79a7',
  sky: '#56b4e9',
  black: '#30363d',
  grey: '#9aa3ad',
};

export const MARK_COLORS: Record<Mark['kind'], string> = {
  sale: '#57606a',
  fault: '#b34700',
  switch: '#0067a3',
  alert: '#9c3f77',
  note: '#1b1f24',
};

const MAX_SERIES = 12;
const MAX_POINTS = 600;
const MAX_MARKS = 100;

export type Range = [from: number, to: number];
type Points = Series['points'];

export interface Plot extends Chart {
  series: Required<Series>[];
  marks: Mark[];
  xRange: Range;
  /** Series and marks past the limits. */
  leftOut: number;
}

function slices(points: Points, count: number): Points[] {
  const size = Math.ceil(points.length / count);
  return Array.from({ length: Math.ceil(points.length / size) }, (_, at) => points.slice(at * size, (at + 1) * size));
}

/** The lowest and the highest point, so that thinning never hides a spike. */
function extremes(points: Points): Points {
  const known = points.filter(([, y]) => y !== null);
  if (known.length === 0) return points.slice(0, 1);
  const lowest = known.reduce((best, point) => (Number(point[1]) < Number(best[1]) ? point : best));
  const highest = known.reduce((best, point) => (Number(point[1]) > Number(best[1]) ? point : best));
  return known.filter((point) => point === lowest || point === highest);
}

/** Stacked series must keep the same x values as each other, so they are averaged. */
function mean(points: Points): Points {
  const sum = points.reduce((total, [, y]) => total + (y ?? 0), 0);
  return points.slice(0, 1).map(([x]) => [x, sum / points.length]);
}

function thin(points: Points, style: Series['style'], limit: number): Points {
  if (points.length <= limit) return points;
  return style === 'stacked' ? slices(points, limit).flatMap(mean) : slices(points, limit / 2).flatMap(extremes);
}

function rounded(value: number | null): number | null {
  if (value === null || !Number.isFinite(value)) return null;
  return Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4));
}

function xRangeOf(charts: Chart[], start: Range = [Infinity, -Infinity]): Range {
  let [from, to] = start;
  for (const { series, marks = [] } of charts) {
    const xs = [...series.flatMap(({ points }) => points.map(([x]) => x)), ...marks.map(({ timeMs }) => timeMs)];
    for (const x of xs) [from, to] = [Math.min(from, x), Math.max(to, x)];
  }
  return from < to ? [from, to] : Number.isFinite(from) ? [from, from + 1] : [0, 1];
}

/** The one range that all of a report's time charts share. */
export function timeRangeOf(sections: Section[]): Range {
  const blocks = sections.flatMap((section) => section.blocks);
  const charts = blocks.filter((block): block is Chart => block.type === 'chart' && block.x === 'time');
  return [0, xRangeOf(charts, [0, 0])[1]];
}

export function plotOf(chart: Chart, timeRange: Range): Plot {
  const free = (Object.keys(COLORS) as Color[]).filter((name) => !chart.series.some(({ color }) => color === name));
  const pointLimit = chart.compact ? MAX_POINTS / 2 : MAX_POINTS;
  const series = chart.series.slice(0, MAX_SERIES).map(({ name, points, style = 'line', color }) => ({
    name,
    style,
    color: color ?? free.shift() ?? 'grey',
    points: thin(points, style, pointLimit).map(([x, y]): Points[number] => [rounded(x) ?? 0, rounded(y)]),
  }));
  const allMarks = chart.marks ?? [];
  // Switches can flip by the hundred, so they are the first to go.
  const marks = allMarks
    .toSorted((a, b) => Number(a.kind === 'switch') - Number(b.kind === 'switch'))
    .slice(0, MAX_MARKS);
  const categories = chart.x === 'time' ? undefined : chart.x.categories;
  const ownRange = (): Range => (categories ? [-0.5, categories.length - 0.5] : xRangeOf([chart]));
  const leftOut = chart.series.length - series.length + allMarks.length - marks.length;
  const canBeLog = series.some(({ points }) => points.some(([, y]) => Number(y) > 0));
  return {
    ...chart,
    yScale: canBeLog ? chart.yScale : undefined,
    series,
    marks,
    xRange: chart.x === 'time' ? timeRange : ownRange(),
    leftOut,
  };
}

/** Seconds for a sale, minutes or hours for a soak. */
export function timeUnitOf([, toMs]: Range): { name: string; ms: number } {
  if (toMs > 5 * 3_600_000) return { name: 'h', ms: 3_600_000 };
  return toMs > 600_000 ? { name: 'min', ms: 60_000 } : { name: 's', ms: 1000 };
}
