// Calibration from results that a team already has, with no new load.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { calibrationOf } from '../../capacity/fit/calibration.ts';
import { type LoadStep, loadStepOf, StepTally } from '../../capacity/fit/load-step.ts';
import { UsageError } from '../../core/errors.ts';
import type { Evidence } from '../../core/evidence.ts';
import type { Job } from '../../core/progress.ts';
import type { Summary } from '../../core/summary.ts';
import { readResults } from '../../importers/results.ts';
import { createRunDirectory, openRun, samplePath, SampleWriter, writeManifest } from '../../runner/run-directory.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';
import type { CalibrationRun } from '../calibrate.ts';

const MAX_WINDOWS = 12;
const MIN_WINDOW_REQUESTS = 50;

/** A summary has a mean but no spread, so it gives a fixed time with no error bar. */
function fromSummary({ requests, errors, requestsPerSecond, latencyMs: { mean } }: Summary): LoadStep[] {
  if (!requestsPerSecond || mean === null) return [];
  const count = requests - (errors ?? 0);
  const answers = [{ step: 'all', outcome: 'ok', count, sumMs: count * mean, sumSquaresMs: count * mean ** 2 }];
  const seconds = requests / requestsPerSecond;
  return [
    { usersPerSecond: requestsPerSecond, seconds, requests, servedPerSecond: count / seconds, answers, signals: [] },
  ];
}

/** A ramp is many rates, one after another. Signals are left out, since they are not read at the windows' edges. */
function fromWindows(evidence: Evidence): LoadStep[] {
  let [firstMs, lastMs, requests] = [Infinity, -Infinity, 0];
  evidence.replay({
    sample({ startMs }) {
      [firstMs, lastMs] = [Math.min(firstMs, startMs), Math.max(lastMs, startMs)];
      requests++;
    },
    userEnd() {},
  });
  if (!(lastMs > firstMs)) return [];
  const count = Math.max(1, Math.min(MAX_WINDOWS, Math.floor(requests / MIN_WINDOW_REQUESTS)));
  const windowMs = (lastMs - firstMs) / count;
  const tallies = Array.from({ length: count }, () => new StepTally());
  evidence.replay({
    sample: (sample) => tallies[Math.min(count - 1, Math.floor((sample.startMs - firstMs) / windowMs))]?.sample(sample),
    userEnd() {},
  });
  return tallies
    .map((tally) => tally.finish(0, windowMs / 1000, []))
    .filter((step) => step.requests > 0)
    .map((step) => ({ ...step, usersPerSecond: step.requests / step.seconds }));
}

function stepsOf(evidence: Evidence): LoadStep[] {
  const { summary, scenario } = evidence.manifest;
  if (summary) return fromSummary(summary);
  const [stage, ...later] = scenario.traffic?.arrivals === 'poisson' ? scenario.traffic.stages : [];
  if (!stage || later.length > 0 || stage.fromPerSecond !== stage.toPerSecond) return fromWindows(evidence);
  return [loadStepOf(evidence, stage.fromPerSecond, stage.durationMs)];
}

async function stepsIn(path: string, job: Job): Promise<LoadStep[]> {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return stepsOf(openRun(path));
  const folder = await temporaryFolder();
  try {
    const writer = new SampleWriter(samplePath(folder.path));
    writeManifest(folder.path, await readResults([path], writer, job).finally(() => writer.close()));
    return stepsOf(openRun(folder.path));
  } finally {
    await folder.remove();
  }
}

/** Each path is a run directory, or a file that `import` reads. */
export async function calibrateFromRuns(
  paths: string[],
  options: Job & { servers?: number | undefined; outDir?: string | undefined } = {},
): Promise<CalibrationRun> {
  const steps: LoadStep[] = [];
  for (const path of paths) steps.push(...(await stepsIn(path, options)));
  const calibration = calibrationOf([steps], { servers: options.servers ?? 1 });
  const names = paths.map((path) => basename(path)).join(', ');
  if (!calibration?.figures.some((figure) => figure.source === 'measured')) {
    throw new UsageError(
      `${names}: too few requests were served. Calibration needs a stretch with under 5% errors, and its mean time.`,
    );
  }
  const notes = ["Any queueing in the runs' lightest part is counted as service time.", ...calibration.notes];
  const system = { name: `the system tested in ${names}`.slice(0, 500), ...calibration.system };
  return { ...calibration, system, notes, dir: createRunDirectory(options.outDir), isReference: false };
}
