import type { SystemInput } from '../../core/config/system.ts';
import type { Figure } from './figures.ts';

/** The note on each figure, by which a later calibration tells its own from the user's. */
export const OWN_NOTE = 'calibrate';
/** The file takes these only as plain numbers. */
const FLEET_SIZES = ['app.servers', 'redis.nodes'];

function written(value: number, unit: Figure['unit']): string | number {
  const digits = (amount: number): number => Number(amount.toPrecision(3));
  if (unit === 'ms') return `${Number(digits(value).toFixed(6))}ms`;
  if (unit === 'share') return `${Number(digits(Math.min(1, value) * 100).toFixed(4))}%`;
  return unit === 'count' ? Math.round(value) : digits(value);
}

/** The 95% interval, kept above 0. A ceiling's stays above half its value, since a ceiling of 0 is no input. */
export function intervalOf({ value, margin, unit }: Figure): [low: number, high: number] | undefined {
  return margin ? [Math.max(unit === 'perSecond' ? value / 2 : 0, value - margin), value + margin] : undefined;
}

/** A figure as the file spells it. */
export function entryOf(figure: Figure): unknown {
  const { path, unit, value, source, shape } = figure;
  const likely = written(value, unit);
  if (FLEET_SIZES.includes(path.join('.'))) return likely;
  const [low, high] = intervalOf(figure)?.map((end) => written(end, unit)) ?? [];
  return {
    ...(low === undefined ? { likely } : { low, likely, high }),
    source,
    note: OWN_NOTE,
    ...(shape && { distribution: shape.distribution }),
    ...(shape?.distribution === 'lognormal' && { variation: written(shape.variation, 'number') }),
  };
}

export function systemSection(figures: Figure[]): SystemInput {
  type Section = Record<string, unknown>;
  // Computed keys, since a step may have any name.
  const withEntry = (section: Section, [key = '', ...rest]: string[], entry: unknown): Section => {
    const inner = Object.hasOwn(section, key) ? (section[key] as Section) : {};
    return { ...section, [key]: rest.length === 0 ? entry : withEntry(inner, rest, entry) };
  };
  return figures.reduce((section, figure) => withEntry(section, figure.path, entryOf(figure)), {});
}
