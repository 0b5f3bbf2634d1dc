// The files of `locust --csv NAME`: NAME_stats.csv, and NAME_stats_history.csv, whose last rows hold the totals.
import { UsageError } from '../core/errors.ts';
import { formatCount } from '../core/format.ts';
import { type Figures, PERCENTILES } from '../core/summary.ts';
import type { Row } from './csv.ts';
import { figuresOf, LATENCY_INCLUDES_FAILURES, latencyOf, UNKNOWN_LATENCY } from './figures.ts';
import { stepName } from './labels.ts';
import type { Reader, Recording } from './recording.ts';
import { columnOf, findHeader, readRows, type Table } from './table.ts';
import type { Text } from './text.ts';
import { parseDecimal, parseWhole } from './values.ts';

const MAX_ENTRIES = 20_000;
const REQUESTS = ['Request Count', 'Total Request Count', '# requests'];
const FAILURES = ['Failure Count', 'Total Failure Count', '# failures'];

interface Entry {
  method: string;
  name: string;
  figures: Figures;
}

function entryOf(row: Row, table: Table): Entry {
  const text = (...names: string[]): string => row.text(columnOf(table, ...names)).trim();
  const optional = (name: string): number | null => {
    const field = text(name, `Total ${name}`);
    return /^(N\/A|)$/i.test(field) ? null : parseDecimal(name, field);
  };
  if (row.width <= table.columns.findLastIndex((name) => name !== ''))
    throw new UsageError('the row has fewer columns than the header');
  const requests = parseWhole('Request Count', text(...REQUESTS));
  const failures = parseWhole('Failure Count', text(...FAILURES));
  if (failures > requests) throw new UsageError('the row counts more failures than requests');
  const latencyMs = latencyOf((name) => {
    if (name === 'mean') return optional('Average Response Time');
    if (name === 'max') return optional('Max Response Time');
    return name === 'p50' ? (optional('Median Response Time') ?? optional('50%')) : optional(`${PERCENTILES[name]}%`);
  });
  const figures = figuresOf(requests, failures, optional('Requests/s'), latencyMs);
  return { method: text('Type', 'Method'), name: text('Name'), figures };
}

function isTotal({ method, name }: Entry): boolean {
  return /^(none|)$/i.test(method) && /^(aggregated|total)$/i.test(name);
}

/** Names carry their method only where two would otherwise be the same. */
function stepsOf(entries: Entry[]): Record<string, Figures> {
  const uses = new Map<string, number>();
  const use = (name: string): number => uses.set(name, (uses.get(name) ?? 0) + 1).get(name) ?? 0;
  const named = entries.map((entry) => ({ ...entry, name: stepName(entry.name) }));
  for (const { name } of named) use(name);
  return Object.fromEntries(
    named.map(({ method, name, figures }) => {
      if (uses.get(name) === 1) return [name, figures];
      const nth = use(`${method} ${name}`);
      return [`${method} ${name}${nth > 1 ? ` (${nth})` : ''}`, figures];
    }),
  );
}

/** The total is Locust's own row, held against the others. Percentiles cannot be added up. */
function totalOf(stated: Figures | undefined, entries: Entry[], recording: Recording): Figures {
  const sum = (key: 'requests' | 'errors'): number => entries.reduce((n, { figures }) => n + (figures[key] ?? 0), 0);
  if (!stated) {
    recording.invalid('totals', 'The Aggregated row is missing, so other rows may be too. Import the whole file.');
    return figuresOf(sum('requests'), sum('errors'), null, UNKNOWN_LATENCY);
  }
  for (const [key, what] of [
    ['requests', 'requests'],
    ['errors', 'failures'],
  ] as const) {
    if (entries.length === 0 || sum(key) === stated[key]) continue;
    const counts = `${formatCount(stated[key])} ${what}, but the other rows add up to ${formatCount(sum(key))}`;
    recording.invalid(`total of ${what}`, `The file contradicts itself: Aggregated has ${counts}. Export it again.`);
  }
  return stated;
}

/** A history's rates cover its last few seconds, and so do its percentiles when it has rows for each name. */
function overWholeRun(figures: Figures, spanMs: number, hasRowsPerName: boolean): Figures {
  const { p50, max, mean } = figures.latencyMs;
  const latencyMs = hasRowsPerName ? { ...UNKNOWN_LATENCY, p50, max, mean } : figures.latencyMs;
  return { ...figures, latencyMs, requestsPerSecond: spanMs > 0 ? (figures.requests * 1000) / spanMs : null };
}

async function read(table: Table, text: Text, recording: Recording): Promise<boolean> {
  const time = columnOf(table, 'Timestamp');
  const latest = new Map<string, Entry & { timeMs: number }>();
  let [firstMs, lastMs] = [Infinity, -Infinity];
  const isWhole = await readRows(text, table, (row) => {
    const entry = entryOf(row, table);
    const timeMs = time < 0 ? 0 : recording.clock.fromText(row.text(time));
    [firstMs, lastMs] = [Math.min(firstMs, timeMs), Math.max(lastMs, timeMs)];
    const key = isTotal(entry) ? '' : `${entry.method} ${entry.name}`;
    const earlier = latest.get(key);
    if (earlier && time < 0) throw new UsageError('the name comes twice. Summaries cannot be merged: import one file');
    if (!earlier || timeMs >= earlier.timeMs) latest.set(key, { ...entry, timeMs });
    if (latest.size > MAX_ENTRIES)
      throw new UsageError("past the limit of 20,000 names. Group URLs with Locust's name=");
  });

  if (time >= 0 && latest.size > 0) {
    recording.originMs = firstMs;
    recording.unchecked.add("The run's last seconds: a history stops before the end. The _stats.csv file has them.");
    for (const entry of latest.values()) entry.figures = overWholeRun(entry.figures, lastMs - firstMs, latest.size > 1);
  }
  const entries = [...latest.values()].filter((entry) => !isTotal(entry));
  const total = totalOf(latest.get('')?.figures, entries, recording);
  const spanMs = total.requestsPerSecond ? (total.requests * 1000) / total.requestsPerSecond : null;
  recording.summary = { ...total, steps: stepsOf(entries), spanMs };
  recording.unchecked.add('Exact percentiles: Locust rounds them to two digits. Any above the maximum is cut to it.');
  if (total.errors) recording.unchecked.add(LATENCY_INCLUDES_FAILURES);
  return isWhole;
}

export function locustCsv(head: string): Reader | undefined {
  if (findHeader(head, ['Error', 'Occurrences']) ?? findHeader(head, ['Traceback', 'Nodes']))
    throw new UsageError("it lists only Locust's failures or exceptions. Import the _stats.csv file beside it, alone");
  const table = REQUESTS.map((requests) => findHeader(head, ['Name', requests])).find(Boolean);
  return table && { tool: 'locust', isSummary: true, read: (text, recording) => read(table, text, recording) };
}
