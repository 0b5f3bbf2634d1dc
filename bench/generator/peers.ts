// Each gives requests per CPU second, or undefined where the peer is not installed.
import { execa } from 'execa';
import { K6_ENV, recordingFlags } from '../../runner/drivers/k6/flags.ts';
import { findK6 } from '../../runner/programs/find.ts';

const BARE_K6_REQUESTS = 50_000;

export async function autocannonRate(url: string, seconds: number): Promise<number> {
  return Number((await execa`${process.execPath} --import tsx bench/generator/autocannon.ts ${url} ${seconds}`).stdout);
}

export async function locustRate(url: string, seconds: number): Promise<number | undefined> {
  const flags = ['--headless', '--only-summary', '-u', '64', '-r', '64', '-t', `${seconds}s`, '-H', url];
  const { stdout } = await execa({
    reject: false,
  })`/usr/bin/python3 -B -m locust -f bench/generator/locustfile.py ${flags}`;
  return parseFloat(stdout) || undefined;
}

/** Emulation would make the figure meaningless. The shell's `times` gives its children's CPU. */
export async function bareK6Rate(url: string): Promise<number | undefined> {
  const k6 = await findK6();
  if (!k6?.native) return undefined;
  const flags = ['--quiet', '--address', '', ...recordingFlags(k6.version), '-u', '64', '-i', String(BARE_K6_REQUESTS)];
  const command = [...k6.command, 'run', ...flags, 'bench/generator/bare-k6.js'];
  const { stdout } = await execa('sh', ['-c', '"$@" >&2 && times', 'sh', ...command], { env: { ...K6_ENV, URL: url } });
  const times = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].map(
    ([, minutes, seconds]) => 60 * Number(minutes) + Number(seconds),
  );
  return BARE_K6_REQUESTS / times.reduce((sum, seconds) => sum + seconds, 0);
}
