import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { UsageError } from '../../../core/errors.ts';
import type { GeneratorReport } from '../../../core/evidence.ts';
import { parseLaneLine } from '../../../core/play/lane-log.ts';
import { processSource } from '../../probes/processes.ts';
import { describeProgram, type Program } from '../../programs/find.ts';
import { samplePath } from '../../run-directory.ts';
import { spawnWatched } from '../../stack/child.ts';
import { bundleForK6 } from '../bundle.ts';
import type { Driver, Generator, GeneratorEnd } from '../generator.ts';
import { startCueServer } from './cue-server.ts';
import { K6_ENV, recordingFlags, segmentFlags } from './flags.ts';
import { Recording } from './recording.ts';

/** Every lane walks the whole schedule, so more than this cost more than they give. */
const MAX_LANES_PER_GENERATOR = 8;
const KEPT_LOG_LINES = 5;
/** A stray K6_VUS would replace the scenario, and a proxy variable would send the load elsewhere. */
const INHERITED = ['PATH', 'SSL_CERT_FILE', 'SSL_CERT_DIR'];

/** Reads a process's CPU and memory while it lives. The first call sets the zero of the CPU count. */
function meter(pid: number): { read(): Promise<void>; usage: Omit<GeneratorReport, 'finished'> } {
  const source = processSource('k6', () => [pid]);
  const usage: Omit<GeneratorReport, 'finished'> = { cpuSeconds: null, peakMemoryMiB: null };
  let cpuAtStart: number | undefined;
  return {
    usage,
    async read() {
      const readings = await source.read();
      const [cpu, memory] = ['k6.cpuSeconds', 'k6.memoryMiB'].map(
        (name) => readings.find((r) => r.name === name)?.value,
      );
      if (cpu) usage.cpuSeconds = cpu - (cpuAtStart ??= cpu);
      if (memory) usage.peakMemoryMiB = Math.max(usage.peakMemoryMiB ?? 0, Math.round(memory));
    },
  };
}

async function launch(command: string[], env: NodeJS.ProcessEnv, lanes: number, path: string): Promise<Generator> {
  const cues = await startCueServer();
  const dropped = Object.keys(process.env).filter((name) => !INHERITED.includes(name));
  const child = spawnWatched(command, {
    ...Object.fromEntries(dropped.map((name) => [name, undefined])),
    ...env,
    STAMPEDE_CUE_URL: cues.url,
  });
  const recording = new Recording(path);
  const { read: readUsage, usage } = meter(child.pid);
  const log: string[] = [];
  child.stdout.resume();
  const lines = createInterface({ input: child.stderr }).on('line', (line) => {
    const batch = parseLaneLine(line);
    if (batch) {
      recording.add(batch);
      void readUsage();
    } else if (log.length < KEPT_LOG_LINES) {
      log.push(line.trim().slice(0, 300));
    }
  });

  const ended = Promise.all([once(child, 'exit'), once(lines, 'close')]).then(([[code]]): GeneratorEnd => {
    cues.close();
    recording.close();
    const finished = recording.endedLanes.size === lanes;
    const failure = finished || code === null ? undefined : `k6 exited with code ${code}: ${log.join(' ')}`;
    return { report: { finished, ...usage }, crash: recording.crash, failure };
  });
  const failedToStart = ended.then(({ failure = 'k6 ended before it began.' }) =>
    Promise.reject(new UsageError(failure)),
  );
  return {
    ready: Promise.race([cues.asked.then(readUsage), failedToStart]),
    ended,
    start: cues.answer,
    counts: () => recording.sink.counts,
    stop: () => void child.kill('SIGKILL'),
  };
}

export function k6Driver(k6: Program): Driver {
  return {
    name: 'k6',
    description: describeProgram(k6),
    async launch({ load, count, dir, scratch }) {
      const lanes = Math.min(MAX_LANES_PER_GENERATOR, Math.ceil(availableParallelism() / count));
      const [script, data] = [join(scratch, 'script.js'), join(scratch, 'data.json')];
      await writeFile(script, await bundleForK6(load, lanes * count));
      if (load.data) await writeFile(data, JSON.stringify(load.data));
      // An empty home keeps k6 from reading a config file.
      const env = { ...load.env, ...K6_ENV, HOME: scratch, STAMPEDE_DATA: load.data && data };
      const run = [...k6.command, 'run', '--quiet', '--address', '', ...recordingFlags(k6.version)];
      return Promise.all(
        Array.from({ length: count }, (_, index) =>
          launch([...run, ...segmentFlags(index, count), script], env, lanes, samplePath(dir, index)),
        ),
      );
    },
  };
}
