// The files of `k6 run --out json` and `--out csv`.
import { UsageError } from '../../core/errors.ts';

import type { Reader, Recording } from '../recording.ts';
import { columnOf, findHeader, readRows, type Table } from '../table.ts';
import { decoded, MAX_RECORD_BYTES, type Text } from '../text.ts';
import { parseDecimal } from '../values.ts';
import { METRICS_READ, type Point, Points } from './points.ts';

const NO_THRESHOLDS = "The script's thresholds: k6's raw output does not say whether they held.";
const POINT_START = '{"metric":"';

interface Line {
  type?: unknown;
  metric?: unknown;
  data?: { time?: unknown; value?: unknown; tags?: Record<string, unknown> | null } | null;
}

/** Most lines are of metrics that are not needed, and k6 puts the name first, so those are never parsed. */
function isUnneeded(line: string): boolean {
  if (!line.startsWith(POINT_START) || !line.endsWith('}}')) return false;
  return !METRICS_READ.has(line.slice(POINT_START.length, line.indexOf('"', POINT_START.length)));
}

function parseLine(line: string): Line | undefined {
  try {
    return (JSON.parse(line) as Line | null) ?? undefined;
  } catch {
    return undefined;
  }
}

function pointOf({ metric, data }: Line): Point {
  if (typeof data?.value !== 'number' || typeof data.time !== 'string')
    throw new UsageError('the point lacks a time, or a value that is a number');
  return { metric: String(metric), time: data.time, value: data.value, tag: (name) => String(data.tags?.[name] ?? '') };
}

async function readJson(text: Text, recording: Recording): Promise<boolean> {
  const points = new Points(recording);

  let lineNumber = 1;
  let rest = '';

  /** Returns false for a line that is not one of k6's. */
  const take = (line: string): boolean => {
    if (line === '' || isUnneeded(line)) return true;
    const parsed = parseLine(line);
    if (parsed?.type === 'Point' && METRICS_READ.has(String(parsed.metric))) points.add(pointOf(parsed));
    return parsed?.type === 'Point' || parsed?.type === 'Metric';
  };

  try {
    for await (const chunk of decoded(text)) {
      const lines = (rest + chunk).split(/\r\n?|\n/);
      rest = lines.pop() ?? '';
      for (const line of lines) {
        if (!take(line.trim())) throw new UsageError("it is not one of k6's points. Give --out json a file of its own");
        lineNumber++;
      }
      if (rest.length > MAX_RECORD_BYTES) throw new UsageError('it is past the limit of 4 MB');
    }
    const isWhole = take(rest.trim()) && (rest.trim() === '' || parseLine(rest.trim()) !== undefined);
    points.flush();
    recording.unchecked.add(NO_THRESHOLDS);
    return isWhole;
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`line ${lineNumber}: ${error.message}`) : error;
  }
}

async function readCsv(table: Table, text: Text, recording: Recording): Promise<boolean> {
  const at = (name: string): number => columnOf(table, name);
  const [name, time, value] = [at('metric_name'), at('timestamp'), at('metric_value')];
  const tags = {
    name: at('name'),
    url: at('url'),
    status: at('status'),
    expected_response: at('expected_response'),
    error: at('error'),
  };
  const points = new Points(recording);
  const isWhole = await readRows(text, table, (row) => {
    const metric = row.text(name).trim().toLowerCase();
    if (metric === '') throw new UsageError('metric_name is empty');
    if (!METRICS_READ.has(metric)) return;
    points.add({
      metric,
      time: row.text(time).trim(),
      value: parseDecimal('metric_value', row.text(value)),
      tag: (tag) => row.text(tags[tag]).trim(),
    });
  });
  points.flush();
  recording.unchecked.add(NO_THRESHOLDS);
  return isWhole;
}

export function k6Json(head: string): Reader | undefined {
  const isPoints = /^\s*\{[^\n]*"type"\s*:\s*"(Metric|Point)"/.test(head);
  return isPoints ? { tool: 'k6', isSummary: false, read: readJson } : undefined;
}

export function k6Csv(head: string): Reader | undefined {
  const table = findHeader(head, ['metric_name', 'timestamp', 'metric_value']);
  return table && { tool: 'k6', isSummary: false, read: (text, recording) => readCsv(table, text, recording) };
}
