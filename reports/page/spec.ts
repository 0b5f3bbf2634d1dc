// The Vega-Lite specification of a plot. Users' labels enter it only as data, never as a field name or an expression.
import type { TopLevelSpec } from 'vega-lite';
import type { Mark } from '../document.ts';
import { COLORS, MARK_COLORS, type Plot, timeUnitOf } from './plot.ts';

type Layer = Extract<TopLevelSpec, { layer: unknown }>['layer'][number];

/** Fixed margins, so that the time axes of stacked charts line up. */
export const MARGIN = { left: 48, right: 14 };
const LABEL_ROWS = 4;
const LABEL_ROW_PX = 14;
const LABEL_CHARACTER_PX = 6.2;
const MAX_LABEL_PX = 220;
const FEW_MARKS = 10;
const FEW_POINTS = 24;
const LOG_HEADROOM = 0.2;
const INK = '#57606a';

const x = { field: 'x', type: 'quantitative' } as const;
const y = { field: 'y', type: 'quantitative' } as const;
const ownColor = { field: 'color', type: 'nominal', scale: null } as const;

interface Label {
  x: number;
  text: string;
  color: string;
  row: number;
  align: 'left' | 'right';
}

/** Gives each mark's label the first row with room for it. The tooltip still names those that find none. */
function placeLabels({ marks, xRange: [from, to] }: Plot, widthPx: number): Label[] {
  const taken: { row: number; left: number; right: number }[] = [];
  const named = marks.length > FEW_MARKS ? marks.filter(({ kind }) => kind !== 'switch') : marks;
  // From the right, so that crowded labels form stairs and no label's stem crosses another.
  const inOrder = named.toSorted((a, b) => b.timeMs - a.timeMs);
  return inOrder.flatMap(({ timeMs, label, kind }): Label[] => {
    const atPx = ((timeMs - from) / (to - from)) * widthPx;
    const labelPx = Math.min(label.length * LABEL_CHARACTER_PX, MAX_LABEL_PX) + 8;
    const align = atPx + labelPx > widthPx && atPx > widthPx / 2 ? 'right' : 'left';
    const left = align === 'left' ? atPx : atPx - labelPx;
    const right = left + labelPx;
    for (let row = 0; row < LABEL_ROWS; row++) {
      if (taken.some((other) => other.row === row && other.left < right && left < other.right)) continue;
      taken.push({ row, left, right });
      return [{ x: timeMs, text: label, color: MARK_COLORS[kind], row, align }];
    }
    return [];
  });
}

function markLayers(marks: Mark[], labels: Label[], perX: number): Layer[] {
  if (marks.length === 0) return [];
  const values = marks.map(({ timeMs, untilMs = timeMs, kind }) => ({
    x: timeMs / perX,
    until: untilMs / perX,
    color: MARK_COLORS[kind],
  }));
  const data = { values: labels.map((label) => ({ ...label, x: label.x / perX })) };
  const top = { expr: `(datum.row + 1) * -${LABEL_ROW_PX}` };
  const beside = { align: { expr: 'datum.align' }, dx: { expr: "datum.align === 'left' ? 3 : -3" } };
  return [
    {
      data: { values },
      mark: { type: 'rect', opacity: 0.08, clip: true },
      encoding: { x, x2: { field: 'until' }, color: ownColor },
    },
    { data: { values }, mark: { type: 'rule', strokeDash: [2, 3] }, encoding: { x, color: ownColor } },
    { data, mark: { type: 'rule', y: top, y2: 0 }, encoding: { x, color: ownColor } },
    {
      data,
      mark: { type: 'text', y: top, baseline: 'top', ...beside, limit: MAX_LABEL_PX },
      encoding: { x, text: { field: 'text' }, color: ownColor },
    },
  ];
}

function seriesLayers({ series, yScale }: Plot, perX: number): Layer[] {
  const rows = series.map(({ points, color }, order) =>
    points.map(([at, value]) => ({
      x: at / perX,
      y: yScale === 'log' && value === 0 ? null : value,
      order,
      color: COLORS[color],
    })),
  );
  const layerOf = (
    style: string,
    mark: object,
    values = rows.filter((_, at) => series[at]?.style === style).flat(),
  ) => {
    const stacking = style === 'stacked' ? { y: { ...y, stack: 'zero' }, order: { field: 'order' } } : {};
    const encoding = { x, y: { ...y, stack: null }, color: ownColor, detail: { field: 'order' }, ...stacking };
    return values.length > 0 ? [{ data: { values }, mark, encoding } as Layer] : [];
  };
  // A line cannot show a point between two gaps, and a short one should show where it was measured.
  const dots = rows.flatMap((points, at) => {
    const style = series[at]?.style;
    if (style === 'stacked' || style === 'area' || (style === 'dashed' && points.length > 1)) return [];
    const isAlone = (index: number): boolean => (points[index - 1]?.y ?? points[index + 1]?.y ?? null) === null;
    return points.filter((_, index) => style !== 'points' && (points.length <= FEW_POINTS || isAlone(index)));
  });
  return [
    ...layerOf('area', { type: 'area', opacity: 0.3 }),
    ...layerOf('stacked', { type: 'area', opacity: 0.9 }),
    ...layerOf('line', { type: 'line', strokeWidth: 2, strokeJoin: 'round' }),
    ...layerOf('dashed', { type: 'line', strokeWidth: 1.75, strokeDash: [6, 4] }),
    ...layerOf('line', { type: 'circle', size: 22, opacity: 1 }, dots),
    ...layerOf('points', { type: 'circle', size: 64, opacity: 0.85 }),
  ];
}

function limitLayers({ limit }: Plot): Layer[] {
  if (!limit) return [];
  const data = { values: [limit] };
  return [
    { data, mark: { type: 'rule', color: MARK_COLORS.fault, strokeDash: [8, 3] }, encoding: { y } },
    {
      data,
      mark: { type: 'text', color: MARK_COLORS.fault, x: 'width', align: 'right', dy: -3 },
      encoding: { y, text: { field: 'label' } },
    },
  ];
}

function xAxis({ x: axis, xRange }: Plot, widthPx: number): object {
  const tickCount = Math.max(3, Math.round(widthPx / 90));
  if (axis === 'time') return { title: null, tickCount, labelExpr: `datum.label + ' ${timeUnitOf(xRange).name}'` };
  const title = axis.label;
  if (axis.categories) {
    const values = axis.categories.map((_, index) => index);
    return { title, values, labelExpr: 'categories[datum.value]', labelLimit: 110, labelSeparation: 8 };
  }
  return { title, tickCount: Math.min(tickCount, Math.ceil(xRange[1] - xRange[0]) * 2), format: ',~r' };
}

function yScaleAndAxis({ yScale, series, limit, compact }: Plot): object {
  const axis = {
    title: null,
    labelExpr: "format(datum.value, datum.value >= 1e3 && domain('y')[1] >= 1e5 ? '~s' : ',~r')",
  };
  if (yScale !== 'log') return { scale: { zero: true }, axis: { ...axis, tickCount: compact ? 2 : 4 } };
  const values = [limit?.y, ...series.flatMap(({ points }) => points.map(([, value]) => value))];
  const powers = values.flatMap((value) => (value && value > 0 ? Math.log10(value) : []));
  const [lowest, highest] = [Math.floor(Math.min(...powers)), Math.max(...powers) + LOG_HEADROOM];
  const decades = Array.from({ length: Math.floor(highest) - lowest + 1 }, (_, index) => 10 ** (lowest + index));
  return {
    scale: { type: 'log', domain: [10 ** lowest, 10 ** highest], nice: false },
    axis: { ...axis, values: decades },
  };
}

export function specOf(plot: Plot, outerWidthPx: number): TopLevelSpec {
  const width = outerWidthPx - MARGIN.left - MARGIN.right;
  const perX = plot.x === 'time' ? timeUnitOf(plot.xRange).ms : 1;
  const labels = plot.compact ? [] : placeLabels(plot, width);
  const labelRows = Math.max(0, ...labels.map(({ row }) => row + 1));
  return {
    width,
    height: plot.compact ? 84 : width < 500 ? 160 : 200,
    autosize: 'none',
    padding: { ...MARGIN, top: 14 + Math.max(0, labelRows * LABEL_ROW_PX - 8), bottom: plot.x === 'time' ? 24 : 42 },
    background: 'transparent',
    params: [{ name: 'categories', value: plot.x === 'time' ? [] : (plot.x.categories ?? []) }],
    layer: [
      {
        // Draws nothing, and holds the axes.
        data: { values: [] },
        mark: 'point',
        encoding: {
          x: {
            ...x,
            scale: { domain: plot.xRange.map((end) => end / perX), nice: false, zero: false },
            axis: xAxis(plot, width),
          },
          y: { ...y, ...yScaleAndAxis(plot) },
        },
      },
      ...seriesLayers(plot, perX),
      ...markLayers(plot.marks, labels, perX),
      ...limitLayers(plot),
    ],
    config: {
      aria: false,
      font: 'system-ui, sans-serif',
      view: { stroke: null },
      text: { fontSize: 11, baseline: 'bottom' },
      axis: { labelColor: INK, labelFontSize: 11, titleColor: INK, titleFontSize: 12, titleFontWeight: 'normal' },
      axisX: { grid: false, domainColor: '#afb8c1', tickColor: '#afb8c1', labelOverlap: 'greedy', labelFlush: true },
      axisY: { domain: false, ticks: false, gridColor: '#e8ebef', labelPadding: 6 },
    },
  };
}
