// import, gate and baseline, through the command.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SaxesParser } from 'saxes';
import { describe, expect, test } from 'vitest';
import { scratch, stampede, stampedeJson, writeConfig } from './support/cli.ts';
import { jtl, steady, writeIn } from './support/results.ts';

const AWKWARD = ['</script><img src=x onerror=alert(1)>', '=1+1', 'a|b', '秒杀', '"q" & ]]>', '__proto__'];

const runsAt = (dir, name, latencies) =>
  latencies.map((elapsed, nth) => writeIn(dir, `${name}-${nth}.jtl`, jtl(steady(50, { elapsed }, 60_000))));
const everythingIn = (dir) =>
  readdirSync(dir)
    .map((name) => readFileSync(join(dir, name), 'latin1'))
    .join('');

function elementsOf(xml) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on('opentag', (tag) => elements.push(tag));
  parser.write(xml).close();
  return elements;
}

describe('import', () => {
  test('merges parts into a run directory that the gate reads, and that holds no secret', async () => {
    const cwd = scratch();
    const label = 'https://ann:hunter2@shop.test/buy?token=hunter2';
    const parts = [
      writeIn(cwd, 'a.txt', jtl(steady(990, { label }))),
      writeIn(cwd, 'b.json', jtl(steady(10, { label, elapsed: 2000 }))),
    ];
    const { exitCode, json } = await stampedeJson(['import', ...parts, '--out', 'run'], { cwd });
    expect([exitCode, json.summary.requests, json.summary.latencyMs.p95]).toEqual([0, 1000, 10]);
    expect(existsSync(join(cwd, 'run/report.html'))).toBe(true);
    expect(everythingIn(join(cwd, 'run'))).not.toContain('hunter2');
    const gated = await stampedeJson(['gate', 'run', '--config', writeConfig(cwd, { slo: { max: '1s' } })], { cwd });
    expect([gated.exitCode, gated.json.findings]).toMatchObject([1, [{ name: 'max', limit: 1000, value: 2000 }]]);
  });

  test('exits 1 for a failed threshold, and 2 for merged summaries, leaving nothing behind', async () => {
    const cwd = scratch();
    const metrics = {
      http_reqs: { count: 5, rate: 1 },
      http_req_duration: { max: 9000, thresholds: { 'p(95)<5000': true } },
    };
    const [first, second] = ['a', 'b'].map((name) => writeIn(cwd, name, { metrics, setup_data: { token: 'hunter2' } }));
    expect((await stampede(['import', first, '--out', 'one'], { cwd })).exitCode).toBe(1);
    expect(everythingIn(join(cwd, 'one'))).not.toContain('hunter2');
    const merged = await stampede(['import', first, second, '--out', 'two'], { cwd });
    expect([merged.exitCode, existsSync(join(cwd, 'two'))]).toEqual([2, false]);
  });
});

describe('gate', () => {
  test("users' labels stay text in JUnit and Markdown", async () => {
    const cwd = scratch();
    const labels = [...AWKWARD, 'bell\u0007\u001b[31m'];
    const file = writeIn(cwd, 'results', jtl(labels.map((label) => ({ label }))));
    const config = writeConfig(cwd, { gate: { limits: [...labels, 'missing'].map((step) => ({ step, p95: '1ms' })) } });
    const { exitCode, stdout } = await stampede(
      ['gate', file, '--config', config, '--junit', 'out/j.xml', '--markdown', 'm.md'],
      { cwd },
    );
    expect(exitCode).toBe(1);
    expect(stdout).not.toContain('\u001b');

    const elements = elementsOf(readFileSync(join(cwd, 'out/j.xml'), 'utf8'));
    const named = (name) => elements.filter((element) => element.name === name);
    expect(named('testcase').map(({ attributes }) => attributes.name)).toEqual(
      expect.arrayContaining(AWKWARD.map((label) => `p95 of ${label}`)),
    );
    expect([named('failure').length, named('error').length]).toEqual([7, 1]);
    expect(named('testsuite')[0].attributes).toMatchObject({
      tests: String(named('testcase').length),
      failures: '7',
      errors: '1',
    });
    const markdown = readFileSync(join(cwd, 'm.md'), 'utf8');
    expect(markdown).toContain('a\\|b');
    expect(markdown).not.toContain('<img');
  });

  test('against a saved baseline: fails a regression, counts its servers, and wants enough runs', async () => {
    const cwd = scratch();
    expect((await stampede(['baseline', 'save', ...runsAt(cwd, 'base', [100, 101, 99])], { cwd })).exitCode).toBe(0);
    const system = { app: { serviceTime: '100ms', maxThreads: 200 } };
    const config = writeConfig(cwd, { traffic: { stages: [{ rate: 9000, duration: '10s' }] }, system });
    const slower = runsAt(cwd, 'slower', [150, 151, 149]);
    const gate = (runs) => stampedeJson(['gate', ...runs, '--baseline', 'baseline.json', '--config', config], { cwd });

    const failed = await gate(slower);
    expect(failed.exitCode).toBe(1);
    // 900 busy threads at 70% of 200 a server are 7 servers, 1,350 are 10, and one is spare.
    expect(failed.json.findings.at(-1).message).toMatch(/^This needs 3 more servers at launch: 11 instead of 8/);
    expect((await gate(slower.slice(0, 1))).exitCode).toBe(3);
  });

  test('a history of baselines gives a chart that marks where a change began', async () => {
    const cwd = scratch();
    const runs = runsAt(cwd, 'v', [100, 102, 99, 101, 100, 140, 141, 139]);
    const { json } = await stampedeJson(['baseline', 'trend', ...runs, '--out', 'trend'], { cwd });
    expect(json.changes[0]).toMatchObject({ metric: 'p50', beganAt: 'v-5.jtl', isWorse: true });
    expect(readFileSync(join(cwd, 'trend/report.html'), 'utf8')).toContain('from v-5.jtl');
  });
});
