// npm run validate [-- bursts | calibrated | plans | CASE ... | tables]: measures, then writes docs/validation.md.
import { describeMachine } from '../../core/evidence.ts';
import { thisMachine } from '../../runner/machine.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';
import { BURST_CASES } from './burst-cases.ts';
import { measureBurst } from './bursts.ts';
import { CALIBRATED_CASES } from './calibrated-cases.ts';
import { measureCalibrated } from './calibrated.ts';
import { readMeasurements, record } from './measurements.ts';
import { startJvm, warmUp } from './tomcat.ts';

/** Sleeping servlets use little CPU, so two bursts share the machine, each on a Tomcat of its own. */
const BURSTS_AT_ONCE = 2;

const asked = process.argv.length > 2 ? process.argv.slice(2) : ['bursts'];
const chosen = (kind: string, cases: object): string[] =>
  Object.keys(cases).filter((name) => asked.includes(kind) || asked.includes(name));
const about = { machine: describeMachine(thisMachine()), tomcat: readMeasurements().tomcat };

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

const folder = await temporaryFolder();
try {
  await measureBursts(chosen('bursts', BURST_CASES), folder.path);
  for (const name of chosen('calibrated', CALIBRATED_CASES))
    record('calibrated', await measureCalibrated(name, folder.path), about);
} finally {
  await folder.remove();
}
