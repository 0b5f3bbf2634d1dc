// The whole `stampede import` command, report included, against pandas reading the same JTL and taking percentiles.
//   npm run bench -- import [--rows 2000000] [--rounds 3] [--file KEPT.jtl] [--no-peer]
import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { formatCount } from '../../core/format.ts';
import { distPath } from '../../runner/paths.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';
import { writeJtl } from './jtl.ts';

const PYTHON = process.env.PYTHON ?? '/usr/bin/python3';

const PANDAS = `
import json, sys, pandas
rows = pandas.read_csv(sys.argv[1])
served = rows[rows.success]
served.groupby('label').elapsed.quantile([.5, .9, .95, .99])
print(json.dumps({'summary': {'requests': len(rows), 'latencyMs': {'p95': int(served.elapsed.quantile(.95, 'higher'))}}}))`;

/** Runs a command, and reports its time and its peak memory as the kernel counted them. */
const MEASURE = `
import json, resource, subprocess, sys, time
start = time.perf_counter()
output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True).stdout
wall, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
summary = json.loads(output)['summary']
print(json.dumps({'wallSeconds': wall, 'cpuSeconds': used.ru_utime + used.ru_stime, 'peakMB': used.ru_maxrss * 1024 / 1e6,
                  'requests': summary['requests'], 'p95Ms': summary['latencyMs']['p95']}))`;

type Measurement = Record<'wallSeconds' | 'cpuSeconds' | 'peakMB' | 'requests' | 'p95Ms', number>;

async function measure(command: string[]): Promise<Measurement> {
  return JSON.parse((await execa(PYTHON, ['-c', MEASURE, ...command])).stdout);
}

function medianOf(rounds: Measurement[]): Measurement {
  return rounds.toSorted((a, b) => a.wallSeconds - b.wallSeconds)[Math.floor(rounds.length / 2)]!;
}

const { values } = parseArgs({
  options: {
    rows: { type: 'string', default: '2000000' },
    rounds: { type: 'string', default: '3' },
    file: { type: 'string' },
    'no-peer': { type: 'boolean' },
  },
});
const folder = await temporaryFolder();
try {
  const file = values.file ?? join(folder.path, 'results.jtl');
  const out = join(folder.path, 'run');
  if (!existsSync(file)) writeJtl(file, Number(values.rows));
  const rounds: Record<'stampede' | 'pandas', Measurement[]> = { stampede: [], pandas: [] };
  for (let round = 0; round < Number(values.rounds); round++) {
    rounds.stampede.push(
      await measure([process.execPath, distPath('stampede.js'), 'import', file, '--out', out, '--json']),
    );
    rmSync(out, { recursive: true });
    if (!values['no-peer']) rounds.pandas.push(await measure([PYTHON, '-c', PANDAS, file]));
  }
  console.log(`A JTL of ${formatCount(statSync(file).size / 1e6)} MB; the median of ${values.rounds} rounds`);
  const medians = Object.entries(rounds).flatMap(([name, all]) =>
    all.length > 0 ? [[name, medianOf(all)] as const] : [],
  );
  for (const [name, { wallSeconds, cpuSeconds, peakMB, requests, p95Ms }] of medians) {
    const cost = `${wallSeconds.toFixed(2)} s, ${cpuSeconds.toFixed(2)} CPU s, ${formatCount(peakMB)} MB`;
    console.log(`${name.padEnd(10)}${cost}; ${formatCount(requests)} requests, p95 ${p95Ms} ms`);
  }
  const [ours, theirs] = medians.map(([, { wallSeconds }]) => wallSeconds);
  if (ours && theirs) console.log(`Stampede is ${(theirs / ours).toFixed(2)} times as fast`);
} finally {
  await folder.remove();
}
