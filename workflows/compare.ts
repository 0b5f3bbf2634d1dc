import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { flawsOf, type GateResult, type GateRun, judgeGate } from '../analysis/regression/gate.ts';
import type { Config } from '../core/config/file.ts';
import { ENOUGH_RUNS, type GateConfig, MIN_RUNS } from '../core/config/gate.ts';
import { probesSchema } from '../core/config/probes.ts';
import { UsageError } from '../core/errors.ts';
import { formatMs } from '../core/format.ts';
import type { Job } from '../core/progress.ts';
import { scheduleDurationMs } from '../core/schedule.ts';
import { gateReport } from '../reports/gate.ts';
import { createRunDirectory } from '../runner/run-directory.ts';
import { temporaryFolder } from '../runner/stack/child.ts';
import { isUrl, type Running, type Side, withSide } from './compare-side.ts';
import { configFrom, DEFAULT_FILE, loadConfig } from './config.ts';
import { gateRules } from './gate.ts';
import { baselineOf } from './gate-sources.ts';
import { writeReport } from './report.ts';
import { runLoad, type RunOptions } from './run.ts';

const URL_WARM_UP_MS = 2000;
/** Starting a generator, set-up and the audit, as a first guess. The clock decides after the first pair. */
const OVERHEAD_PER_RUN_MS = 3000;
const MAX_PAIRS_REPEATED = 3;

export interface CompareOptions extends Job, Pick<RunOptions, 'driver' | 'outDir'> {
  /** Runs of each side, however long they take. */
  runs?: number | undefined;
}

export type Comparison = GateResult & { dir: string; reportPath: string };

type Pair = Record<Side['name'], GateRun>;

/** The named file, or else stampede.yaml, or else a light load on the root path. */
export async function compareConfig(file: string | undefined, { progress }: Job): Promise<Config> {
  if (file !== undefined || existsSync(DEFAULT_FILE)) return loadConfig(file ?? DEFAULT_FILE);
  progress?.say(`With no --config and no ${DEFAULT_FILE}, each run is GET / at 100 a second for 3 s.`);
  return configFrom({
    traffic: { stages: [{ rate: 100, duration: '3s' }] },
    journeys: [{ name: 'visitor', steps: [{ name: 'GET /', path: '/' }] }],
  });
}

function lasting(config: Config, durationMs: number): Config {
  const { traffic } = config;
  if (!traffic) return config;
  const factor = durationMs / scheduleDurationMs(traffic.stages);
  const stages = traffic.stages.map((stage) => ({ ...stage, durationMs: stage.durationMs * factor }));
  return { ...config, traffic: { ...traffic, stages } };
}

/** Many short runs decide what a few long ones cannot, so a long schedule is played faster, at the same rates. */
export function fitToTime(config: Config, { within, warmUp = 0 }: GateConfig['compare'], { progress }: Job): Config {
  const scheduleMs = scheduleDurationMs(config.traffic?.stages ?? []);
  const roomFor = (pairs: number): number => within / (2 * pairs) - OVERHEAD_PER_RUN_MS - warmUp;
  const shortMs = Math.max(roomFor(ENOUGH_RUNS), 1000);
  if (scheduleMs <= shortMs) return config;
  // An opening time and faults are set by the clock, and would fall outside a shorter schedule.
  if (!config.opensAtMs && !config.faults?.length) {
    progress?.say(
      `The ${formatMs(scheduleMs)} schedule is shortened to ${formatMs(shortMs)}, to fit enough runs. --runs keeps it whole.`,
    );
    return lasting(config, shortMs);
  }
  if (scheduleMs <= roomFor(MIN_RUNS)) return config;
  throw new UsageError(
    `${MIN_RUNS} runs a side of ${formatMs(scheduleMs)} do not fit in ${formatMs(within)}. Shorten the traffic, or give --runs.`,
  );
}

function parseUrl(text: string | undefined): URL | undefined {
  return text !== undefined && URL.canParse(text) ? new URL(text) : undefined;
}

/** Points the probes at the side under load: a command's processes, and metrics that are served beside the target. */
function probing(config: Config, { url, pid }: Running, sides: Side[]): Config {
  const probes = config.probes ?? probesSchema.parse({});
  const origins = [...(config.target?.urls ?? []), ...sides.map(({ source }) => source)].map(
    (text) => parseUrl(text)?.origin,
  );
  const prometheusUrls = probes.prometheusUrls.map((text) => {
    const origin = parseUrl(text)?.origin;
    return origin && origins.includes(origin) ? text.replace(origin, parseUrl(url)?.origin ?? origin) : text;
  });
  // Against a URL there is no process to read, and a figure for one side alone cannot be compared.
  const pids = pid === undefined || sides.some(isUrl) ? probes.pids : { ...probes.pids, app: [pid] };
  return { ...config, probes: { ...probes, prometheusUrls: [...new Set(prometheusUrls)], pids } };
}

/** Returns the function that makes a side's nth run, in DIR/SIDE/run-N. */
function runner(config: Config, sides: Side[], settings: GateConfig['compare'], dir: string, options: CompareOptions) {
  const { driver, signal } = options;
  const warmed = new Set<Side>();
  const start = { ...settings, target: parseUrl(config.target?.urls[0]), signal };
  return (side: Side, nth: number): Promise<GateRun> =>
    withSide(side, start, async (running) => {
      const { url } = running;
      const warmUpMs = settings.warmUp ?? (isUrl(side) ? URL_WARM_UP_MS : 0);
      if (warmUpMs > 0 && !warmed.has(side)) {
        const scratch = await temporaryFolder();
        const warmUp = { ...lasting(config, warmUpMs), probes: undefined, faults: undefined };
        await runLoad(warmUp, { url, driver, outDir: scratch.path, signal }).finally(scratch.remove);
        if (isUrl(side)) warmed.add(side);
      }
      signal?.throwIfAborted();
      const name = join(side.name, `run-${nth}`);
      const assessment = await runLoad(probing(config, running, sides), {
        url,
        driver,
        outDir: join(dir, name),
        signal,
      });
      signal?.throwIfAborted();
      return { name, assessment };
    });
}

/** A run that the generator spoilt says nothing of either side, unless it also broke an invariant. */
function isSpoilt(pair: Pair): boolean {
  const findings = Object.values(pair).flatMap(({ assessment }) => assessment.findings);
  const isBroken = findings.some(({ kind, verdict }) => kind === 'audit' && verdict === 'fail');
  return !isBroken && findings.some(({ kind }) => kind === 'validity');
}

async function setAside(pair: Pair, dir: string, attempt: number): Promise<void> {
  await mkdir(join(dir, 'spoilt'), { recursive: true });
  for (const [side, { name }] of Object.entries(pair))
    await rename(join(dir, name), join(dir, 'spoilt', `${side}-${attempt}`));
}

/** Runs two URLs or start commands in turns on this machine, then gates the candidate against the base. */
export async function compare(
  base: string,
  candidate: string,
  given: Config,
  options: CompareOptions = {},
): Promise<Comparison> {
  const { progress } = options;
  const rules = await gateRules(given);
  const settings = rules.gate.compare;
  const fixedRuns = options.runs ?? settings.runs;
  if (fixedRuns !== undefined && fixedRuns < MIN_RUNS)
    throw new UsageError(`It takes at least ${MIN_RUNS} runs a side. Raise --runs.`);
  const config = fixedRuns === undefined ? fitToTime(given, settings, options) : given;
  const deadlineMs = fixedRuns === undefined ? Date.now() + settings.within : Infinity;
  const wanted = fixedRuns ?? ENOUGH_RUNS;
  const sides: Side[] = [
    { name: 'base', source: base.trim() },
    { name: 'candidate', source: candidate.trim() },
  ];
  const dir = createRunDirectory(options.outDir);
  if (sides.some(({ name }) => existsSync(join(dir, name))))
    throw new UsageError(`${dir} already holds a comparison. Delete it, or give another --out.`);
  const run = runner(config, sides, settings, dir, options);

  const pairs: Pair[] = [];
  for (let repeats = 0, slowestPairMs = 0; pairs.length < wanted && Date.now() + slowestPairMs < deadlineMs;) {
    const startMs = Date.now();
    const nth = pairs.length + 1;
    const pair = {} as Pair;
    progress?.say(`Pair ${nth} of ${wanted}`);
    // Base, candidate, candidate, base: a steady drift then favours neither.
    for (const side of nth % 2 === 1 ? sides : sides.toReversed()) pair[side.name] = await run(side, nth);
    slowestPairMs = Math.max(slowestPairMs, Date.now() - startMs);
    const [flaw] = Object.values(pair).flatMap(flawsOf);
    if (isSpoilt(pair) && repeats < MAX_PAIRS_REPEATED && Date.now() + slowestPairMs < deadlineMs) {
      progress?.say(`Repeating the pair. ${flaw}`);
      await setAside(pair, dir, ++repeats);
      continue;
    }
    pairs.push(pair);
    // More runs cannot change the verdict.
    if (flaw) break;
  }

  const result = judgeGate(
    pairs.map((pair) => pair.candidate),
    baselineOf(pairs.map((pair) => pair.base)),
    rules,
  );
  return { ...result, dir, reportPath: await writeReport(dir, gateReport(result)) };
}
