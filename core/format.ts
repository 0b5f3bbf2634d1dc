// How figures are written for people. k6 has no Intl, so nothing here uses it.

const UNKNOWN = 'n/a';

export function formatCount(count: number | null): string {
  return count === null ? UNKNOWN : String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Three significant digits, and whole numbers from 100 up. */
export function formatNumber(value: number | null): string {
  return value === null || Math.abs(value) >= 100 ? formatCount(value) : String(Number(value.toPrecision(3)));
}

export function formatMs(ms: number | null): string {
  if (ms === null) return UNKNOWN;
  return ms < 10_000 ? `${formatNumber(ms)} ms` : `${formatNumber(ms / 1000)} s`;
}

/** Never rounds to 0% or 100%, which would hide a few failures. */
export function formatShare(share: number | null): string {
  if (share === null) return UNKNOWN;
  if (share > 0 && share < 0.0001) return '<0.01%';
  if (share < 1 && share > 0.9999) return '>99.99%';
  return `${Number((share * 100).toFixed(2))}%`;
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}
