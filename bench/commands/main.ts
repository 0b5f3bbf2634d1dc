// Every command, the API and the what-if page, from start to answer, at the usual size and at ten times that.
//   npm run bench -- commands [--only plan,api,what-if] [--skip rehearse] [--rounds 3]
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { formatCount } from '../../core/format.ts';
import { EXIT_CODES } from '../../core/verdict.ts';
import { distPath } from '../../runner/paths.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';
import { type Bench, type Case, CASES, saleOf, sizeText, writeFile } from './cases.ts';
import { timeWhatIf } from './what-if.ts';

const USUAL_USERS = 100_000;

const { values } = parseArgs({
  options: { only: { type: 'string' }, skip: { type: 'string' }, rounds: { type: 'string', default: '3' } },
});
const rounds = Number(values.rounds);
const isChosen = (name: string): boolean =>
  (values.only?.split(',').includes(name) ?? true) && !values.skip?.split(',').includes(name);

/** Runs Node to its end, or `serve` until it is ready. A verdict of any kind is an answer; a usage error is not. */
async function secondsOf(args: string[], cwd: string): Promise<number> {
  const startMs = performance.now();
  const child = execa(process.execPath, args, { cwd, reject: false });
  const isServer = args.includes('serve');
  await (isServer ? Promise.race([once(child.stdout, 'data'), child]) : child);
  const seconds = (performance.now() - startMs) / 1000;
  if (isServer) child.kill('SIGINT');
  const { exitCode = EXIT_CODES.usage, stderr } = await child;
  if (exitCode === EXIT_CODES.usage || stderr.includes('\n    at ')) throw new Error(`${args.join(' ')}: ${stderr}`);
  return seconds;
}

async function repeated(count: number, measure: (round: number) => Promise<number>): Promise<number[]> {
  const seconds: number[] = [];
  for (let round = 0; round < count; round++) seconds.push(await measure(round));
  return seconds;
}

const median = (seconds: number[]): number => seconds.toSorted((a, b) => a - b)[seconds.length >> 1] ?? NaN;

const folder = await temporaryFolder();
const server = createServer((_, response) => response.end('ok')).listen(0, '127.0.0.1');
try {
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const benches = [1, 10].map((scale): Bench => {
    const dir = join(folder.path, `x${scale}`);
    mkdirSync(dir);
    return { scale, dir, url, stampede: (...args) => secondsOf([distPath('stampede.js'), ...args], dir) };
  });
  const bareSeconds = median(await repeated(9, () => secondsOf(['-e', '0'], folder.path)));
  const print = (name: string, size: string, seconds: number[]): void => {
    const figures = `${median(seconds).toFixed(2).padStart(7)} s ${(median(seconds) / bareSeconds).toFixed(1).padStart(7)}`;
    console.log(`${name.padEnd(20)}${size.padEnd(22)}${figures}`);
  };
  console.log(`The median of ${rounds}, or one run where load is played. Last column: times a bare Node start.`);
  print('node -e 0', '', [bareSeconds]);

  const timeCommand = async (each: Case, bench: Bench): Promise<void> => {
    const line = await each.prepare((each.size?.[0] ?? 0) * bench.scale, bench);
    const args = (round: number): string[] => line.replace('OUT', `${each.name}-${round}`).split(' ');
    const time = (round: number): Promise<number> => secondsOf([distPath('stampede.js'), ...args(round)], bench.dir);
    print(each.name, sizeText(each, bench.scale), await repeated(each.isLive ? 1 : rounds, time));
  };
  for (const each of CASES.filter(({ name }) => isChosen(name)))
    for (const bench of benches.slice(0, each.size ? 2 : 1)) await timeCommand(each, bench);

  for (const bench of benches) {
    const users = USUAL_USERS * bench.scale;
    const size = `${formatCount(users)} users`;
    for (const call of isChosen('api') ? ['simulate', 'plan'] : []) {
      const file = writeFile(bench, 'sale.yaml', saleOf(users));
      const script = `import(${JSON.stringify(distPath('api.js'))}).then((api) => api.${call}('${file}'))`;
      print(`API ${call}`, size, await repeated(rounds, () => secondsOf(['-e', script], bench.dir)));
    }
    if (!isChosen('what-if')) continue;
    const { verdict, counts } = await timeWhatIf(users, rounds, bench);
    print('what-if verdict', size, verdict);
    print('what-if counts', size, counts);
  }
} finally {
  server.close();
  await folder.remove();
}
