// Files that the real tools write, held against what the server saw.
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import which from 'which';
import { findK6 } from '../runner/programs/find.ts';
import { assessSource } from '../workflows/import.ts';
import { scratch } from './support/cli.ts';
import { writeIn } from './support/results.ts';

const isFull = process.env.STAMPEDE_TEST_FULL === '1';
const k6 = isFull && (await findK6());
const locust = isFull && which.sync('locust', { nothrow: true });

const server = createServer((request, response) => {
  setTimeout(() => response.writeHead(request.url.startsWith('/bad') ? 503 : 200).end(), 20);
});
const origin = () => `http://127.0.0.1:${server.address().port}`;
beforeAll(() => new Promise((resolve) => server.listen(0, '127.0.0.1', resolve)));
afterAll(() => void server.close());

test.runIf(k6)("k6's four files agree", async () => {
  const cwd = scratch();
  writeIn(
    cwd,
    'script.js',
    `import http from 'k6/http';
     export const options = { iterations: 5, thresholds: { http_req_duration: ['p(95)<1'] } };
     export default () => ['/good?token=hunter2', '/good?token=other', '/bad'].forEach((path) => http.get('${origin()}' + path));
     export const handleSummary = (data) => ({ handled: JSON.stringify(data) });`,
  );
  const [program, ...args] = k6.command;
  const outputs = ['--out', 'json=points.gz', '--out', 'csv=rows', '--summary-export', 'exported'];
  const env = { K6_NO_USAGE_REPORT: 'true', K6_AUTO_EXTENSION_RESOLUTION: 'false' };
  await execa(program, [...args, 'run', '--address', '', ...outputs, 'script.js'], { cwd, env, reject: false });

  for (const name of ['points.gz', 'rows', 'exported', 'handled']) {
    const { summary, verdict } = await assessSource(join(cwd, name));
    const isRaw = name === 'points.gz' || name === 'rows';
    expect({ name, verdict, ...summary }).toMatchObject({
      name,
      verdict: isRaw ? 'pass' : 'fail',
      requests: 15,
      errors: 5,
    });
    expect(summary.latencyMs.p50).toBeGreaterThan(15);
    expect(Object.keys(summary.steps)).toEqual(isRaw ? [`${origin()}/good?token=*`, `${origin()}/bad`] : []);
  }
});

test.runIf(locust)("Locust's totals and history agree", async () => {
  const cwd = scratch();
  const tasks = [
    'from locust import HttpUser, constant, task',
    'class Buyer(HttpUser):',
    '    wait_time = constant(60)',
    '    @task',
    '    def buy(self):',
    "        for path in ['/good', '/good', '/bad']: self.client.get(path)",
  ];
  writeIn(cwd, 'locustfile.py', tasks.join('\n'));
  // Locust flushes its history every 10 s.
  const args = ['--headless', '-u', '5', '-r', '5', '-t', '14s', '-H', origin(), '--csv', 'out', '--csv-full-history'];
  await execa(locust, args, { cwd, reject: false });

  for (const name of ['out_stats.csv', 'out_stats_history.csv']) {
    const summary = { requests: 15, errors: 5, steps: { '/good': { requests: 10 }, '/bad': { errors: 5 } } };
    expect(await assessSource(join(cwd, name))).toMatchObject({ verdict: 'pass', summary });
  }
});
