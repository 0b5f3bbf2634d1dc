// Small result files, as JMeter and k6 write them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const START_MS = 1_700_000_000_000;
export const JTL_HEADER = 'timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success';

export function jtlRow({ at = 0, elapsed = 10, label = 'buy', code = 200, message = 'OK', thread = 'T 1-1' } = {}) {
  const quote = (text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return [START_MS + at, elapsed, quote(label), code, quote(message), thread, 'text', code < 400].join(',');
}

export function jtl(rows) {
  return `${[JTL_HEADER, ...rows.map(jtlRow)].join('\n')}\n`;
}

/** `count` rows, evenly spread over `spanMs`. */
export function steady(count, row = {}, spanMs = 1000) {
  return Array.from({ length: count }, (_, index) => ({ at: Math.round((index * spanMs) / count), ...row }));
}

export function k6Point(metric, value, tags = {}, at = 0) {
  return JSON.stringify({ metric, type: 'Point', data: { time: new Date(START_MS + at).toISOString(), value, tags } });
}

export function writeIn(dir, name, content) {
  writeFileSync(
    join(dir, name),
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
  return join(dir, name);
}
