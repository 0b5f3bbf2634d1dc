// The whole `stampede import` command, report included, against pandas reading the same JTL and taking percentiles.
//   npm run bench -- import [--rows 2000000] [--rounds 3] [--file KEPT.jtl] [--no-peer]
import { closeSync, existsSync, openSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { formatCount } from '../../core/format.ts';
import { draw } from '../../core/random.ts';
import { distPath } from '../../runner/paths.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';

const PYTHON = process.env.PYTHON ?? '/usr/bin/python3';
const LABELS = ['home', 'product', 'sale status', 'add to cart', 'place order', 'search', 'login', '支付'];
const HEADER =
  'timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,failureMessage,bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect\n';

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

function rowAt(index: number): string {
  const pick = (stream: number, count: number): number => Math.floor(draw(1, index, stream) * count);
  const elapsed = Math.round(5 - 80 * Math.log(draw(1, index, 0)));
  const [answer, result] =
    pick(1, 100) === 0 ? ['503,Service Unavailable', 'false,"Expected 200, got 503"'] : ['200,OK', 'true,'];
  const start = `${1_700_000_000_000 + (index >> 1) - elapsed},${elapsed},${LABELS[pick(2, LABELS.length)]}`;
  return `${start},${answer},Buyers 1-${pick(3, 500) + 1},text,${result},${pick(4, 9000)},212,500,500,http://shop.test/items,${elapsed - 1},0,0\n`;
}

function writeJtl(path: string, rows: number): void {
  const file = openSync(path, 'wx');
  writeFileSync(file, HEADER);
  for (let done = 0; done < rows; done += 10_000)
    writeFileSync(
      file,
      Array.from({ length: Math.min(10_000, rows - done) }, (_, index) => rowAt(done + index)).join(''),
    );
  closeSync(file);
}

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
