import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { distPath } from '../runner/paths.ts';
import { scratch, stampedeJson, writeConfig } from './support/cli.ts';

const { gate, plan, simulate, UsageError } = await import(distPath('api.js'));

const FILE = {
  traffic: { stages: [{ rate: 3000, duration: '3s' }] },
  slo: { p99: '250ms' },
  system: { app: { serviceTime: '100ms' } },
};

test('simulate and plan answer as the commands do, from a path or an object', async () => {
  const cwd = scratch();
  const path = writeConfig(cwd, FILE);
  const [simulated, planned] = [await simulate(FILE), await plan(path)];
  expect(readdirSync(cwd)).toEqual(['stampede.yaml']);
  expect(simulated.verdict).toBe('fail');
  expect(simulated.summary).toEqual((await stampedeJson(['simulate', path], { cwd })).json.summary);
  expect(planned.recommended).toEqual((await stampedeJson(['plan', path], { cwd })).json.recommended);
  await expect(simulate(FILE, { servers: planned.recommended.appServers })).resolves.toMatchObject({ verdict: 'pass' });
});

test('gate returns its verdict', async () => {
  const results = join(scratch(), 'results.jtl');
  const rows = Array.from({ length: 500 }, (_, row) => `${1_700_000_000_000 + row * 10},100,buy,200,true`);
  writeFileSync(results, ['timeStamp,elapsed,label,responseCode,success', ...rows, ''].join('\n'));
  const verdictAt = async (p99) => (await gate(results, { config: { slo: { p99 } } })).verdict;
  expect([await verdictAt('200ms'), await verdictAt('50ms')]).toEqual(['pass', 'fail']);
  await expect(gate([])).resolves.toMatchObject({ verdict: 'inconclusive' });
});

test('bad input is a UsageError that names the cause, and a signal stops the work', async () => {
  await expect(plan({ trafic: {} })).rejects.toThrow(/Did you mean traffic/);
  await expect(simulate(FILE, { servers: 0 })).rejects.toBeInstanceOf(UsageError);
  const long = { ...FILE, traffic: { stages: [{ rate: 1000, duration: '24h' }] } };
  await expect(simulate(long, { signal: AbortSignal.abort() })).rejects.toMatchObject({ name: 'AbortError' });
});

test('the example in docs/api.md prints what it says', async () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync('docs/api.md', 'utf8'));
  const { stdout } = await execa(process.execPath, ['--input-type=module'], { input: example });
  expect(example).toContain(`// ${stdout}\n`);
});
