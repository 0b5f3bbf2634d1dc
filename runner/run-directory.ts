import { randomBytes } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { messageOf, UsageError } from '../core/errors.ts';
import { type Evidence, type Manifest, RUN_FORMAT } from '../core/evidence.ts';
import { readSampleFile } from './sample-file.ts';

export { SampleWriter } from './sample-file.ts';

const MANIFEST = 'run.json';
const OBSERVATIONS = 'observations.json';
const SAMPLE_FILE = /^samples-\d+\.bin$/;

/** What was seen of the system, as opposed to by the users. */
export type Observations = Pick<Evidence, 'signals' | 'events' | 'ledgers'>;

/** Short, and different in each run: `{{run}}` in templates. */
export function newRunId(): string {
  return randomBytes(5).toString('hex');
}

export function isRunDirectory(dir: string): boolean {
  return existsSync(join(dir, MANIFEST));
}

/** A directory that already holds a run is refused, so that no evidence is lost. */
export function checkOutDirectory(out: string | undefined): void {
  if (out && isRunDirectory(out)) throw new UsageError(`${out} already holds a run. Delete it, or give another --out.`);
}

/** Returns the directory's path. */
export function createRunDirectory(out?: string): string {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(':', '');
  const dir = out ?? join('runs', `${stamp}-${randomBytes(2).toString('hex')}`);
  checkOutDirectory(out);
  try {
    mkdirSync(dir, { recursive: true });
  } catch (error) {
    throw new UsageError(`Cannot create the output directory ${dir} (${messageOf(error)}). Give another --out.`);
  }
  return dir;
}

/** A run that failed before its load began has only empty sample files, which would block the next attempt. */
export function removeIfUnstarted(dir: string): void {
  if (isRunDirectory(dir)) return;
  for (const name of readdirSync(dir)) if (SAMPLE_FILE.test(name)) rmSync(join(dir, name));
  if (readdirSync(dir).length === 0) rmdirSync(dir);
}

/** Each generator, or each imported file, writes a part of its own. */
export function samplePath(dir: string, part = 0): string {
  return join(dir, `samples-${part}.bin`);
}

/** Through a rename, so that a kill never leaves half a file. */
function writeJson(path: string, value: unknown, indent?: number): void {
  writeFileSync(`${path}.tmp`, `${JSON.stringify(value, null, indent)}\n`);
  renameSync(`${path}.tmp`, path);
}

function readJson<T>(path: string): T {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as T;
  } catch (error) {
    throw new UsageError(`${path} is damaged (${messageOf(error)}). Use another copy of the run.`);
  }
}

export function writeManifest(dir: string, manifest: Manifest): void {
  writeJson(join(dir, MANIFEST), manifest, 2);
}

export function writeObservations(dir: string, observations: Observations): void {
  writeJson(join(dir, OBSERVATIONS), observations);
}

export function openRun(dir: string): Evidence {
  if (!isRunDirectory(dir)) throw new UsageError(`${dir} is not a run directory: it has no ${MANIFEST}.`);
  const manifest = readJson<Manifest | null>(join(dir, MANIFEST));
  if (manifest?.format !== RUN_FORMAT) {
    const format = JSON.stringify(manifest?.format) ?? 'none';
    throw new UsageError(`${dir} has run format ${format}, and this Stampede reads ${RUN_FORMAT}. Upgrade Stampede.`);
  }
  const observed = join(dir, OBSERVATIONS);
  const parts = readdirSync(dir).filter((name) => SAMPLE_FILE.test(name));
  return {
    manifest,
    ...(existsSync(observed) ? readJson<Observations>(observed) : { signals: [], events: [], ledgers: null }),
    replay(sink) {
      for (const part of parts) readSampleFile(join(dir, part), sink);
    },
  };
}
