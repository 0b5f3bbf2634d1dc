import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch, stampede, stampedeJson, writeConfig } from './support/cli.ts';
import { writeIn } from './support/results.ts';

const CONFIG = {
  traffic: { arrivals: 'even', stages: [{ rate: 100, duration: '300ms' }] },
  journeys: [{ name: 'visitor', steps: [{ name: 'home', path: '/home' }] }],
  gate: { metrics: ['cpu'], compare: { runs: 3, warmUp: '0s' } },
};

/** Burns the CPU that its argument says on each request, and logs its start. */
const SERVER = `
const [burnMs, port = process.env.PORT] = process.argv.slice(2);
require('fs').appendFileSync('starts', burnMs + ' ' + process.pid + '\\n');
const spentMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
require('http').createServer((_, response) => {
  for (const untilMs = spentMs() + Number(burnMs); spentMs() < untilMs; );
  response.end();
}).listen(Number(port), '127.0.0.1');
setTimeout(process.exit, 60000);`;

function project(config = CONFIG) {
  const cwd = scratch();
  writeIn(cwd, 'server.cjs', SERVER);
  writeConfig(cwd, config);
  return cwd;
}

const startsIn = (cwd) =>
  readFileSync(join(cwd, 'starts'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number));

function isRunning(pid) {
  return existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
}

// A very busy machine can spoil every repeat of a pair, which a retry covers.
test.runIf(existsSync('/proc'))('two commands take turns, and the one that burns CPU fails', { retry: 2 }, async () => {
  const cwd = project();
  const args = [
    'compare',
    'node server.cjs 0',
    'node server.cjs 8 {{port}}',
    '--driver',
    'node',
    '--out',
    'out',
    '--junit',
    'junit.xml',
  ];
  const { exitCode, json } = await stampedeJson(args, { cwd });
  expect([exitCode, json.findings]).toMatchObject([1, [{ name: 'CPU per request against the baseline' }]]);
  const startOf = (run) => JSON.parse(readFileSync(join(cwd, 'out', run, 'run.json'), 'utf8')).startedAt;
  const starts = [
    'base/run-1',
    'candidate/run-1',
    'candidate/run-2',
    'base/run-2',
    'base/run-3',
    'candidate/run-3',
  ].map(startOf);
  expect(starts).toEqual(starts.toSorted());
  expect(startsIn(cwd).length).toBeGreaterThanOrEqual(6);
  expect(startsIn(cwd).filter(([, pid]) => isRunning(pid))).toEqual([]);
  expect(['junit.xml', 'out/report.html'].every((name) => existsSync(join(cwd, name)))).toBe(true);

  const swapped = await stampedeJson(['gate', 'out/base', '--baseline', 'out/candidate', '--config', 'stampede.yaml'], {
    cwd,
  });
  expect([swapped.exitCode, swapped.json.changes]).toMatchObject([0, [{ status: 'improved' }]]);
});

test('two URLs: a candidate that answers with errors fails', { retry: 2 }, async () => {
  const urls = await Promise.all(
    [200, 500].map(async (status) => {
      const server = createServer((_, response) => response.writeHead(status).end());
      await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
      onTestFinished(() => void server.close());
      return `http://127.0.0.1:${server.address().port}`;
    }),
  );
  const cwd = project({ ...CONFIG, gate: { compare: { runs: 3, warmUp: '100ms' } } });
  const { exitCode, json } = await stampedeJson(['compare', ...urls, '--driver', 'node'], { cwd });
  expect([exitCode, json.findings[0]]).toMatchObject([1, { name: 'served share', value: 0 }]);
});

test('a command that fails, or never listens, is a usage error that says so', async () => {
  const cwd = project({ ...CONFIG, gate: { compare: { readyWithin: '2s' } } });
  const failed = await stampede(['compare', 'echo no such jar; exit 7', 'true'], { cwd });
  expect([failed.exitCode, failed.stderr]).toEqual([
    2,
    expect.stringMatching(/base command ended with code 7[^]*no such jar/),
  ]);
  const silent = await stampede(['compare', 'sleep 30', 'true'], { cwd });
  expect([silent.exitCode, silent.stderr]).toEqual([2, expect.stringMatching(/did not answer.*\$PORT/)]);
});

test.runIf(existsSync('/proc')).each(['SIGINT', 'SIGKILL'])('no server outlives %s', async (signal) => {
  const cwd = project({ ...CONFIG, traffic: { stages: [{ rate: 10, duration: '20s' }] } });
  const running = stampede(['compare', 'node server.cjs 0 & wait', 'true', '--driver', 'node'], { cwd });
  const [[, pid]] = await vi.waitFor(() => startsIn(cwd), 30_000);
  running.kill(signal);
  expect((await running).exitCode).toBe(signal === 'SIGINT' ? 3 : undefined);
  await vi.waitFor(() => expect(isRunning(pid)).toBe(false), 15_000);
});
