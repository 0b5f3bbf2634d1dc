import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { DrillResult } from '../analysis/drill.ts';
import { UsageError } from '../core/errors.ts';
import type { Job } from '../core/progress.ts';
import { closest } from '../core/spelling.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Report } from '../reports/document.ts';
import { drillsReport } from '../reports/drill.ts';
import { databaseNeed, requireProgram } from '../runner/programs/install.ts';
import { createRunDirectory } from '../runner/run-directory.ts';
import { randomDrill } from '../scenarios/drill-schedules.ts';
import { type Drill, DRILLS } from '../scenarios/drills.ts';
import { DEFAULT_STRATEGY, type Play, playDrill, playUntilConclusive } from './drill-play.ts';
import { writeReport } from './report.ts';

export { DRILLS };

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
      const { result, report } = await playUntilConclusive(play, join(dir, play.strategy, play.drill.name), { signal });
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
