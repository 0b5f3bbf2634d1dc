// One drill on one strategy: played, audited and judged.
import { assess } from '../analysis/assess.ts';
import { damageOf, drillChecks, type DrillResult, judgeDrill } from '../analysis/drill.ts';
import type { Assessment } from '../core/evidence.ts';
import type { Job } from '../core/progress.ts';
import type { Report } from '../reports/document.ts';
import { drillRunReport } from '../reports/drill.ts';
import { openRun, writeManifest } from '../runner/run-directory.ts';
import { drillConfig } from '../scenarios/drill-load.ts';
import type { Drill } from '../scenarios/drills.ts';
import { configFrom } from './config.ts';
import { runLoad } from './run.ts';

export const DEFAULT_STRATEGY = 'batched';
const MAX_ATTEMPTS = 3;

export interface Play {
  drill: Drill;
  seed: number;
  strategy: string;
  /** The command that plays it again. */
  replay: string;
}

interface Played {
  result: DrillResult;
  report: Report;
}

/** The drill's own checks go into the run directory, so that it stands alone. */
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
  return { ...assessment, ...judgeDrill(assessment) };
}

export async function playDrill(play: Play, dir: string, job: Job, attempts = 1): Promise<Played> {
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
    attempts,
    replay,
    dir,
  };
  return { result, report: drillRunReport(result, assessment) };
}

/** Drills that share a machine can crowd out a fault. One in which any check failed is never played again. */
export async function playUntilConclusive(play: Play, dir: string, job: Job): Promise<Played> {
  for (let attempt = 1; ; attempt++) {
    const played = await playDrill(play, attempt === 1 ? dir : `${dir}-attempt-${attempt}`, job, attempt);
    const { verdict, damage } = played.result;
    if (verdict !== 'inconclusive' || damage.length > 0 || attempt === MAX_ATTEMPTS || job.signal?.aborted)
      return played;
  }
}
