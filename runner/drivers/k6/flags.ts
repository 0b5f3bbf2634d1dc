import type { Client } from '../../../core/config/traffic.ts';
import { UsageError } from '../../../core/errors.ts';

export const NO_KEEP_ALIVE = 'k6 cannot give each user a connection of its own (client.connection: keep-alive)';

export function checkK6CanPlay({ connection }: Client): void {
  if (connection === 'keep-alive') throw new UsageError(`${NO_KEEP_ALIVE}. Use the Node driver, or another mode.`);
}

/** Keeps k6 from calling out, and on HTTP/1.1 like the Node driver. */
export const K6_ENV = {
  K6_NO_USAGE_REPORT: 'true',
  K6_AUTO_EXTENSION_RESOLUTION: 'false',
  GODEBUG: 'http2client=0',
};

/** With its summary or thresholds on, k6 keeps every value in memory. */
export function recordingFlags(version: string): string[] {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  const noSummary = major > 1 || (major === 1 && minor >= 3) ? ['--summary-mode', 'disabled'] : ['--no-summary'];
  return ['--log-format', 'raw', '--no-thresholds', ...noSummary];
}

/** k6 numbers iterations apart only when it is given both the segment and the whole sequence. */
export function segmentFlags(index: number, count: number): string[] {
  const edges = Array.from({ length: count + 1 }, (_, edge) => `${edge}/${count}`);
  return ['--execution-segment', `${edges[index]}:${edges[index + 1]}`, '--execution-segment-sequence', edges.join()];
}
