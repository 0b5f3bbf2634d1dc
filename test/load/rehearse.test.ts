import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { assess } from '../../analysis/assess.ts';
import { openRun } from '../../runner/run-directory.ts';
import { temporaryFolder } from '../../runner/stack/child.ts';
import { startStack } from '../../runner/stack/stack.ts';
import { CATALOGUE } from '../../scenarios/catalogue.ts';
import { loadConfig } from '../../workflows/config.ts';
import { runLoad } from '../../workflows/run.ts';
import { scratch, stampede, stampedeJson } from '../support/cli.ts';
import { recordsOf } from '../support/http.ts';
import { descendantsOf, survivorsOf } from '../support/processes.ts';

const brokenInvariants = ({ findings }) => findings.filter(({ kind }) => kind === 'audit');

test('rehearse sells the stock, audits it, and sizes for the peak that it is given', async () => {
  const args = ['rehearse', '--load', '200', '--duration', '5s', '--stock', '50', '--peak', '5000', '--driver', 'node'];
  const { json } = await stampedeJson([...args, '--out', join(scratch(), 'run')]);
  expect(brokenInvariants(json)).toEqual([]);
  expect(json.audit).toEqual({ stock: 50, unitsSold: 50, orders: 50, buyers: 50 });
  expect(json).toMatchObject({ requestsPerSecond: 5000, ruleOfThumb: { appServers: 5 } });
  expect(json.recommended.appServers).toBeGreaterThanOrEqual(2);
  expect(json.prediction.users).toBe(json.summary.users);
  expect(readFileSync(json.report, 'utf8')).toContain('For 5,000 requests/s');
});

test.each(['node', 'k6'])('Ctrl-C on %s leaves no process, and a partial run that opens', async (driver) => {
  const out = join(scratch(), 'run');
  const running = stampede(['run', 'hot-write', '--peak', '30', '--duration', '2m', '--driver', driver, '--out', out], {
    detached: true,
  });
  await vi.waitFor(() => expect(recordsOf(out).samples.length).toBeGreaterThan(10), { timeout: 90_000, interval: 250 });
  const children = descendantsOf(running.pid);
  expect(children.length).toBeGreaterThan(3);
  // To the whole group, as a terminal sends it.
  process.kill(-running.pid, 'SIGINT');

  const { exitCode, stdout } = await running;
  await vi.waitFor(() => expect(survivorsOf(children)).toEqual([]), { timeout: 5000 });
  expect(exitCode).toBe(3);
  expect(stdout).toContain('interrupted');
  const partial = assess(openRun(out));
  expect(partial.summary.requests).toBeGreaterThan(10);
  expect(partial.audit.unitsSold).toBeGreaterThan(10);
  expect(brokenInvariants(partial)).toEqual([]);
});

describe('the catalogue, on the reference service', () => {
  let stack, out;
  beforeAll(async () => void ([stack, out] = await Promise.all([startStack(), temporaryFolder()])));
  afterAll(() => Promise.all([stack?.stop(), out?.remove()]));

  test.concurrent.for(Object.keys(CATALOGUE))('%s is served, with a clean audit', async (name, { expect }) => {
    const config = await loadConfig(name, {
      peak: 40,
      stock: 5,
      duration: '1s',
      client: { retries: 3, backoff: '500ms' },
    });
    const run = await runLoad(config, { stack, driver: 'node', outDir: join(out.path, name) });
    expect(run.summary.users).toBe(run.manifest.scenario.plannedUsers);
    expect(run.summary.servedShare).toBe(1);
    expect(brokenInvariants(run)).toEqual([]);
    expect(run.audit.unitsSold > 0).toBe(name !== 'hot-read');
  });
});
