// What was measured, kept so that the tables and a test can be worked out again with no Tomcat.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { ConfigInput } from '../../core/config/file.ts';
import type { SystemInput } from '../../core/config/system.ts';
import type { Verification } from '../../capacity/fit/verification.ts';

const FILE = new URL('measurements.json', import.meta.url);

export interface Result {
  servedShare: number;
  p50Ms: number;
  p99Ms: number;
}

export interface Burst {
  name: string;
  /** A stampede.yaml. */
  config: ConfigInput;
  runs: (Result & { users: number; requests: number; latenessP99Ms?: number })[];
}

export interface Calibrated {
  name: string;
  /** The file that was calibrated and then searched, without its addresses. */
  config: ConfigInput;
  system: SystemInput;
  calibratedUpTo: number;
  passRate: number | null;
  failRate: number | null;
  /** The busiest resource in the trial at the failing rate, as the probes saw it. */
  busiest: { resource: string; share: number } | null;
}

export interface Measurements {
  machine: string;
  tomcat: string;
  bursts: Burst[];
  calibrated: Calibrated[];
  plans: ({ name: string } & Pick<
    Verification,
    'verdict' | 'bottleneck' | 'expected' | 'realMinimum' | 'trials' | 'scaled'
  >)[];
}

export function readMeasurements(): Measurements {
  if (!existsSync(FILE)) return { machine: '', tomcat: '', bursts: [], calibrated: [], plans: [] };
  return JSON.parse(readFileSync(FILE, 'utf8')) as Measurements;
}

/** Saves one case as soon as it is done, in place of any earlier one of its name. */
export function record<K extends 'bursts' | 'calibrated' | 'plans'>(
  kind: K,
  entry: Measurements[K][number],
  about: Pick<Measurements, 'machine' | 'tomcat'>,
): void {
  const all = readMeasurements();
  const entries = [...new Map([...all[kind], entry].map((each) => [each.name, each])).values()];
  writeFileSync(FILE, `${JSON.stringify({ ...all, ...about, [kind]: entries }, null, 2)}\n`);
}

/** Seven earlier bursts, on which the simulator was built. They are kept outside the repository. */
export function readEarlierBursts(): Burst[] | undefined {
  const folder = process.env.STAMPEDE_TEST_DATA;
  if (!folder) return undefined;
  return (JSON.parse(readFileSync(`${folder}/tomcat-measured.json`, 'utf8')) as { cases: Burst[] }).cases;
}
