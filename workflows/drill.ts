import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { assess } from '../analysis/assess.ts';
import { damageOf, drillChecks, type DrillResult } from '../analysis/drill.ts';
import { UsageError } from '../core/errors.ts';
import type { Assessment } from '../core/evidence.ts';
import type { Job } from '../core/progress.ts';
import { closest } from '../core/spelling.ts';
import { judge, type Verdict } from '../core/verdict.ts';
import type { Report } from '../reports/document.ts';
import { drillRunReport, drillsReport } from '../reports/drill.ts';
import { databaseNeed, requireProgram } from '../runner/programs/install.ts';
import { createRunDirectory, openRun, writeManifest } from '../runner/run-directory.ts';
import { drillConfig } from '../scenarios/drill-load.ts';
import { randomDrill } from '../scenarios/drill-schedules.ts';
import { type Drill, DRILLS } from '../scenarios/drills.ts';
import { configFrom } from './config.ts';
import { writeReport } from './report.ts';
import { runLoad } from './run.ts';

export { DRILLS };

const DEFAULT_STRATEGY = 'batched';
const MAX_SEEDS = 100_000;
const MAX_DEFAULT_JOBS = 8;

export interface DrillOptions extends Job {
  /** Drills from the catalogue. With no names and no seed, all of them. */
  names?: string[] | undefined;
  strategies?: string[] | undefined;
  /** How many random schedules to play, from `seed` on. */
  seeds?: number | undefined;
  /** With names, the seed of their load. Alone, the one random schedule to replay. */
  seed?: number | undefined;
  /** Drills played at once, each on a stack of its own. */
  jobs?: number | undefined;
  outDir?: string | undefined;
}

export interface DrillsResult {
  verdict: Verdict;
  drills: DrillResult[];
  report: Report;
  reportPath: string;
}

interface Play {
  drill: Drill;
  seed: number;
  strategy: string;
  /** The arguments of `stampede drill` that play it again. */
  replay: string;
}

function drillNamed(name: string): Drill {
  const drill = DRILLS.find((known) => known.name === name);
  if (drill) return drill;
  const meant = closest(
    name,
    DRILLS.map((known) => known.name),
  );
  throw new UsageError(
    `There is no drill named ${name}. ${meant ? `Did you mean ${meant}?` : 'See `stampede drill --list`.'}`,
  );
}

function playsOf({ names = [], strategies = [DEFAULT_STRATEGY], seeds, seed }: DrillOptions): Play[] {
  if (names.length > 0 && seeds)
    throw new UsageError('Give names of drills, or --seeds for random schedules, not both.');
  if (seeds && seeds > MAX_SEEDS) throw new UsageError('--seeds is past the limit of 100,000.');
  const first = seed ?? 1;
  const isRandom = names.length === 0 && (seeds ?? seed) !== undefined;
  const chosen = isRandom
    ? Array.from({ length: seeds ?? 1 }, (_, index) => ({ drill: randomDrill(first + index), seed: first + index }))
    : (names.length > 0 ? [...new Set(names)].map(drillNamed) : DRILLS).map((drill) => ({ drill, seed: first }));
  return chosen.flatMap((choice) =>
    [...new Set(strategies)].map((strategy) => {
      const name = isRandom ? '' : `${choice.drill.name} `;
      return { ...choice, strategy, replay: `stampede drill ${name}--seed ${choice.seed} --strategy ${strategy}` };
    }),
  );
}

/** A drill is about what was sold, which a late generator does not change. So lateness does not void it. */
function assessDrill(dir: string, { drill, strategy }: Play): Assessment {
  const evidence = openRun(dir);
  const promises = strategy === DEFAULT_STRATEGY ? (drill.promises ?? []) : [];
  const { checks = [], scenario } = evidence.manifest;
  const manifest = {
    ...evidence.manifest,
    scenario: { ...scenario, name: drill.name },
    checks: [...checks, ...drillChecks(evidence, promises)],
  };
  writeManifest(dir, manifest);
  const assessment = assess({ ...evidence, manifest });
  const relevant = assessment.checks.filter(({ name }) => name !== 'generator on time');
  return { ...assessment, ...judge(relevant, assessment.unchecked) };
}

async function playDrill(play: Play, dir: string, job: Job): Promise<{ result: DrillResult; report: Report }> {
  const { drill, strategy, seed, replay } = play;
  await runLoad(configFrom(drillConfig(drill, strategy, seed)), { ...job, driver: 'node', outDir: dir });
  const assessment = assessDrill(dir, play);
  const { verdict, findings, recoveries, audit, summary } = assessment;
  const result: DrillResult = {
    name: drill.name,
    description: drill.description,
    strategy,
    verdict,
    damage: damageOf(assessment),
    findings,
    recoveries,
    users: summary.users ?? 0,
    orders: audit?.orders ?? 0,
    replay,
    dir,
  };
  return { result, report: drillRunReport(result, assessment) };
}

/** Plays drills against the reference service, each on a private stack, and writes their reports. */
export async function runDrills(options: DrillOptions = {}): Promise<DrillsResult> {
  const { progress, signal, jobs = Math.min(MAX_DEFAULT_JOBS, 2 * availableParallelism()) } = options;
  const plays = playsOf(options);
  const dir = createRunDirectory(options.outDir);
  if (plays.length === 1) {
    const { result, report } = await playDrill(plays[0] as Play, dir, { progress, signal });
    return { verdict: result.verdict, drills: [result], report, reportPath: await writeReport(dir, report) };
  }

  // Once and up front, since drills that run at once must not each install them.
  await requireProgram({ names: ['redis'] }, options);
  await requireProgram(databaseNeed(), options);
  if (plays.some(({ drill }) => drill.service?.topology?.nginx)) await requireProgram({ names: ['nginx'] }, options);

  const results = new Map<Play, DrillResult>();
  const waiting = [...plays];
  const work = async (): Promise<void> => {
    for (let play; !signal?.aborted && (play = waiting.shift());) {
      const { result, report } = await playDrill(play, join(dir, play.strategy, play.drill.name), { signal });
      // Each page weighs a megabyte, so a random schedule gets one only where there is something to see.
      if (result.verdict !== 'pass' || DRILLS.includes(play.drill)) await writeReport(result.dir, report);
      results.set(play, result);
      const damage = result.damage.map((words) => `, ${words}`).join('');
      progress?.say(
        `[${results.size}/${plays.length}] ${result.name} on ${result.strategy}: ${result.verdict}${damage}`,
      );
    }
  };
  // After an error the others finish what they began, and start no more.
  const ends = await Promise.allSettled(Array.from({ length: jobs }, () => work().finally(() => waiting.splice(0))));
  for (const end of ends) if (end.status === 'rejected' && !signal?.aborted) throw end.reason;

  const drills = plays.flatMap((play) => results.get(play) ?? []);
  const report = drillsReport(drills, plays.length);
  return { verdict: report.verdict, drills, report, reportPath: await writeReport(dir, report) };
}
