// npm run validate [-- all | bursts | calibrated | plans | CASE | tables]: measures, then rewrites docs/validation.md.
import { join } from 'node:path';
import { plan } from '../../capacity/plan.ts';
import { UsageError } from '../../core/errors.ts';
import { describeMachine } from '../../core/evidence.ts';
import { EXIT_CODES } from '../../core/verdict.ts';
import { thisMachine } from '../../runner/machine.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';
import { configFrom } from '../../workflows/config.ts';
import { verifyPlan } from '../../workflows/verify.ts';
import { BURST_CASES } from './burst-cases.ts';
import { measureBurst } from './bursts.ts';
import { CALIBRATED_CASES } from './calibrated-cases.ts';
import { measureCalibrated } from './calibrated.ts';
import { readMeasurements, record } from './measurements.ts';
import { PLAN_CASES } from './plan-cases.ts';
import { writeTables } from './tables.ts';
import { startJvm, warmUp } from './tomcat.ts';

/** Sleeping servlets use little CPU, so two bursts share the machine, each on a Tomcat of its own. */
const BURSTS_AT_ONCE = 2;
const CASES = { bursts: BURST_CASES, calibrated: CALIBRATED_CASES, plans: PLAN_CASES };

const asked = process.argv.length > 2 ? process.argv.slice(2) : ['bursts'];
const about = { machine: describeMachine(thisMachine()), tomcat: readMeasurements().tomcat };

function chosen(kind: keyof typeof CASES): string[] {
  return Object.keys(CASES[kind]).filter((name) => ['all', kind, name].some((word) => asked.includes(word)));
}

async function measureBursts(names: string[], folder: string): Promise<void> {
  if (names.length === 0) return;
  const jvm = await startJvm();
  about.tomcat = jvm.version;
  const work = async (): Promise<void> => {
    for (let name; (name = names.shift());) record('bursts', await measureBurst(name, jvm, folder), about);
  };
  try {
    await warmUp(jvm);
    await Promise.all(Array.from({ length: BURSTS_AT_ONCE }, work));
  } finally {
    await jvm.stop();
  }
}

async function measurePlan(name: string, folder: string): Promise<void> {
  const progress = { say: (line: string) => console.error(`${name}: ${line}`), update() {} };
  const options = { driver: 'node' as const, outDir: join(folder, name), progress };
  const verification = await verifyPlan(plan(configFrom(PLAN_CASES[name] ?? {})), options);
  const { verdict, bottleneck, expected, realMinimum, trials, scaled } = verification;
  record('plans', { name, verdict, bottleneck, expected, realMinimum, trials, scaled }, about);
}

const folder = await temporaryFolder();
try {
  const words = ['all', 'tables', ...Object.keys(CASES), ...Object.values(CASES).flatMap(Object.keys)];
  const unknown = asked.find((word) => !words.includes(word));
  if (unknown) throw new UsageError(`There is no case named ${unknown}. Choose from: ${words.join(', ')}`);
  await measureBursts(chosen('bursts'), folder.path);
  for (const name of chosen('calibrated')) record('calibrated', await measureCalibrated(name, folder.path), about);
  for (const name of chosen('plans')) await measurePlan(name, folder.path);
  console.log(await writeTables(readMeasurements()));
} catch (error) {
  if (!(error instanceof UsageError)) throw error;
  console.error(error.message);
  process.exitCode = EXIT_CODES.usage;
} finally {
  await folder.remove();
}
