// Other tools' result files, told apart by their content.
import { createHash, randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { type Manifest, RUN_FORMAT } from '../core/evidence.ts';
import { formatCount, formatShare, plural } from '../core/format.ts';
import type { Job } from '../core/progress.ts';
import { OTHER_LABEL, type Sink } from '../core/sample.ts';
import { jmeterCsv } from './jmeter/csv.ts';
import { jmeterXml } from './jmeter/xml.ts';
import { k6Csv, k6Json } from './k6/raw.ts';
import { MAX_LABELS } from './labels.ts';
import { locustCsv } from './locust.ts';
import { type Reader, Recording } from './recording.ts';
import { openText } from './text.ts';

const MAX_DROPPED_SHARE = 0.001;

export interface ReadOptions extends Job {
  /** The columns of a JTL that has no header. */
  columns?: string[] | undefined;
}

async function recognise(head: string, columns: string[] | undefined): Promise<Reader> {
  if (head.trim() === '') throw new UsageError('it is empty. Did the test run?');
  if (head.slice(0, 100).includes('\0'))
    throw new UsageError('it is not UTF-8 text. Unpack it if it is an archive, or save it as UTF-8');
  const structured = jmeterXml(head) ?? k6Json(head);
  if (structured) return structured;
  if (/^\s*\{/.test(head))
    return { tool: 'k6', isSummary: true, read: (await import('./k6/summary.ts')).readK6Summary };
  const table = k6Csv(head) ?? locustCsv(head) ?? jmeterCsv(head, columns);
  if (table) return table;
  throw new UsageError(
    "it is not a JMeter JTL, k6's raw output or summary, or Locust's _stats.csv. " +
      'For a JTL with no header, name its columns with --columns',
  );
}

async function checkFiles(paths: string[]): Promise<void> {
  const seen = new Set<string>();
  for (const path of paths) {
    const file = await stat(path).catch(() => undefined);
    if (!file) throw new UsageError(`${path} does not exist. Check the path`);
    if (file.isDirectory()) throw new UsageError(`${path} is a directory. Name the result files in it`);
    const identity = `${file.dev}:${file.ino}`;
    if (seen.has(identity)) throw new UsageError(`${path} is given twice, and would count twice. Name it once`);
    seen.add(identity);
  }
}

/** What can be said only once every file is read. */
function conclude(recording: Recording): void {
  const { k6, leftOut, unchecked } = recording;
  const planned = k6.dropped + (k6.iterations || (recording.summary?.requests ?? recording.requests));
  if (k6.dropped > planned * MAX_DROPPED_SHARE)
    recording.invalid(
      'dropped iterations',
      `k6 dropped ${formatCount(k6.dropped)} of ${plural(planned, 'planned iteration')} (${formatShare(k6.dropped / planned)}), ` +
        'so that load was never sent. Raise preAllocatedVUs and run again.',
    );
  if (recording.starvedRequests > 0)
    recording.invalid(
      'generator sockets',
      `The generator ran out of ports or descriptors for ${plural(recording.starvedRequests, 'request')}. Raise its limits and run again.`,
    );
  if (k6.failedChecks > 0)
    unchecked.add(
      `${plural(k6.failedChecks, 'failed check')} in the script: k6 ties none to a request, so none counts as an error.`,
    );
  if (leftOut.transactions > 0)
    unchecked.add(`The times of ${plural(leftOut.transactions, 'transaction')}: their requests are counted instead.`);
  if (leftOut.subResults > 0)
    unchecked.add(`${plural(leftOut.subResults, 'sub-result')}, such as redirects: each is part of its parent's time.`);
  if (recording.steps.names.has(OTHER_LABEL))
    unchecked.add(`Labels after the first ${MAX_LABELS}, one by one: they are counted together as ${OTHER_LABEL}.`);
  if (recording.requests > 1 && !recording.clock.hasFractions)
    unchecked.add("Rates within a second: the file's times are whole seconds.");
}

/** A file does not say what load was planned, so its steps stand for the scenario, without hosts and ids. */
function fingerprintOf(stepNames: Iterable<string>): string {
  const shapes = [...stepNames].map((name) => name.replace(/\w+:\/\/[^/]*/, '').replace(/(?<=\/)\d+\b/g, '*'));
  return createHash('sha256')
    .update(JSON.stringify([...new Set(shapes)].sort()))
    .digest('hex')
    .slice(0, 16);
}

/** Streams the files, which are parts of one run, into the sink. Returns the run's manifest. */
export async function readResults(paths: string[], sink: Sink, options: ReadOptions = {}): Promise<Manifest> {
  await checkFiles(paths);
  const recording = new Recording(sink);
  const tools = new Set<string>();
  for (const path of paths) {
    try {
      const text = await openText(path, options.signal);
      const reader = await recognise(text.head, options.columns);
      if (reader.isSummary && paths.length > 1)
        throw new UsageError(
          'it is a summary, and percentiles of summaries cannot be merged. Import it alone, or merge raw results',
        );
      tools.add(reader.tool);
      const requestsBefore = recording.requests;
      if (!(await reader.read(text, recording)) || text.isCutShort())
        recording.invalid(
          'whole file',
          `${basename(path)} is cut short, so the run's end is missing. Get the whole file, or run again.`,
        );
      else if (paths.length > 1 && recording.requests === requestsBefore)
        recording.invalid('every part', `${basename(path)} has no requests. Did that generator run?`);
    } catch (error) {
      throw error instanceof UsageError ? new UsageError(`${path}: ${error.message}`) : error;
    }
  }
  conclude(recording);

  const { originMs, clock, summary, checks } = recording;
  const name = paths.map((path) => basename(path)).join(', ');
  return {
    format: RUN_FORMAT,
    id: randomUUID(),
    startedAt: originMs !== undefined && clock.knowsZone ? new Date(originMs).toISOString() : null,
    state: 'complete',
    driver: [...tools].sort().join(' and '),
    scenario: { name, fingerprint: fingerprintOf(summary ? Object.keys(summary.steps) : recording.steps.names) },
    system: `the system tested in ${name}`,
    machine: null,
    checks,
    unchecked: [...recording.unchecked],
    ...(summary && { summary }),
  };
}
