// One pointer for all the charts on a time axis: a line through each, and the values under it in the one it is over.
import { formatNumber } from '../../core/format.ts';
import type { Series } from '../document.ts';
import { COLORS, MARK_COLORS, type Plot, timeUnitOf } from './plot.ts';
import { MARGIN } from './spec.ts';

const NEAR_PX = 8;
const KEY_STEP_PX = 10;
const MAX_MARKS_NAMED = 5;

function nearest(points: Series['points'], x: number): Series['points'] {
  const distance = points.reduce((least, [at]) => Math.min(least, Math.abs(at - x)), Infinity);
  return points.filter(([at]) => Math.abs(at - x) === distance);
}

function row(label: string, value: string, color?: string): HTMLElement {
  const element = document.createElement('div');
  const name = Object.assign(document.createElement('span'), { textContent: label });
  if (color) name.style.setProperty('--key', color);
  element.append(name, Object.assign(document.createElement('b'), { textContent: value }));
  return element;
}

function describeX({ x: axis, xRange }: Plot, x: number): string {
  if (axis !== 'time') return `${axis.label}: ${axis.categories?.[Math.round(x)] ?? formatNumber(x)}`;
  const unit = timeUnitOf(xRange);
  return `At ${formatNumber(x / unit.ms)} ${unit.name}`;
}

function rowsAt(plot: Plot, pointerX: number, nearX: number): HTMLElement[] {
  const allPoints = plot.series.flatMap(({ points }) => points);
  const x = nearest(allPoints, pointerX)[0]?.[0] ?? pointerX;
  const values = plot.series.flatMap(({ name, points, color }) => {
    const found = nearest(points, x).filter(([at]) => Math.abs(at - x) <= nearX * 2);
    const text = found.map(([, y]) => formatNumber(y)).join(', ');
    return found.length > 0 ? row(name, text, COLORS[color]) : [];
  });
  const marks = plot.marks
    .filter(({ timeMs, untilMs = timeMs }) => pointerX >= timeMs - nearX && pointerX <= untilMs + nearX)
    .slice(0, MAX_MARKS_NAMED)
    .map(({ label, kind }) => row(label, '', MARK_COLORS[kind]));
  return [row(describeX(plot, x), plot.yLabel), ...values, ...marks];
}

export function addTooltip(frame: HTMLElement, plot: Plot): void {
  const tooltip = Object.assign(document.createElement('div'), { className: 'tooltip', hidden: true });
  frame.append(tooltip);
  const lined = (): Iterable<HTMLElement> => (plot.x === 'time' ? document.querySelectorAll('.plot.time') : [frame]);
  const [from, to] = plot.xRange;
  let atPx = 0;

  const show = (wantedPx: number): void => {
    const widthPx = frame.clientWidth - MARGIN.left - MARGIN.right;
    const xPerPx = (to - from) / widthPx;
    atPx = Math.min(Math.max(wantedPx, 0), widthPx);
    tooltip.replaceChildren(...rowsAt(plot, from + atPx * xPerPx, NEAR_PX * xPerPx));
    tooltip.hidden = false;
    const pointerPx = MARGIN.left + atPx;
    const leftPx = atPx < widthPx / 2 ? pointerPx + 12 : pointerPx - 12 - tooltip.offsetWidth;
    tooltip.style.left = `${Math.max(0, Math.min(leftPx, frame.clientWidth - tooltip.offsetWidth))}px`;
    for (const other of lined()) other.style.setProperty('--pointer', `${pointerPx}px`);
  };
  const hide = (): void => {
    tooltip.hidden = true;
    for (const other of lined()) other.style.removeProperty('--pointer');
  };

  frame.onpointermove = frame.onpointerdown = ({ clientX }) =>
    show(clientX - frame.getBoundingClientRect().left - MARGIN.left);
  // A finger leaves as soon as it lifts, so its tooltip stays until the next tap elsewhere.
  frame.onpointerleave = ({ pointerType }) => pointerType !== 'touch' && hide();
  frame.onblur = hide;
  frame.onkeydown = ({ key }) => {
    if (key === 'Escape') hide();
    if (key === 'ArrowLeft' || key === 'ArrowRight') show(atPx + (key === 'ArrowLeft' ? -KEY_STEP_PX : KEY_STEP_PX));
  };
}
