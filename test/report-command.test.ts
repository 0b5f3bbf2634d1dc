import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assess } from '../analysis/assess.ts';
import { runReport } from '../reports/run.ts';
import {
  createRunDirectory,
  openRun,
  samplePath,
  SampleWriter,
  writeManifest,
  writeObservations,
} from '../runner/run-directory.ts';
import { writeReport } from '../workflows/report.ts';
import { scratch, stampede, stampedeJson } from './support/cli.ts';
import { madeUpEvidence } from './support/made-up-run.ts';

function savedRun(options = {}) {
  const dir = createRunDirectory(join(scratch(), 'run'));
  const { manifest, replay, ...observations } = madeUpEvidence({ requests: 2000, ...options });
  const writer = new SampleWriter(samplePath(dir));
  replay(writer);
  writer.close();
  writeManifest(dir, manifest);
  writeObservations(dir, observations);
  return dir;
}

const pageOf = (dir) => readFileSync(join(dir, 'report.html'), 'utf8');

test('renders a failed run again, and exits 0', async () => {
  const dir = savedRun();
  const { exitCode, json } = await stampedeJson(['report', dir]);
  expect({ exitCode, ...json }).toMatchObject({ exitCode: 0, verdict: 'fail', summary: { requests: 2000 } });
  expect(pageOf(dir)).toContain('It did not hold');
});

test('keeps what a larger job added, unless the verdict has changed', async () => {
  const dir = savedRun();
  const answers = [{ question: 'How many servers?', answer: 'ninety servers' }];
  await writeReport(dir, runReport(assess(openRun(dir)), { answers }));
  const first = pageOf(dir);
  rmSync(join(dir, 'report.html'));
  await stampede(['report', dir]);
  expect(pageOf(dir) === first).toBe(true);

  writeManifest(dir, { ...openRun(dir).manifest, state: 'interrupted' });
  await stampede(['report', dir]);
  expect(pageOf(dir).includes('ninety servers')).toBe(false);
});

test('puts several runs on one page, and never over another run', async () => {
  const [a, b, out] = [savedRun(), savedRun(), scratch()];
  await stampede(['report', a, b, '--out', out]);
  expect(pageOf(out)).toContain('0 of 2 runs passed');
  const refused = await stampede(['report', a, '--out', b]);
  expect(refused.exitCode).toBe(2);
  expect(existsSync(join(b, 'report.html'))).toBe(false);
});

test("leaves another tool's report files alone", async () => {
  const out = scratch();
  for (const name of ['report.html', 'report.json']) writeFileSync(join(out, name), 'theirs');
  const { stdout } = await stampede(['report', savedRun(), '--out', out]);
  expect(stdout).toContain(join(out, 'report.stampede.html'));
  expect([pageOf(out), readFileSync(join(out, 'report.json'), 'utf8')]).toEqual(['theirs', 'theirs']);
});

test('prints CSV and Markdown in which labels stay text', async () => {
  const dir = savedRun({ steps: ['=1+1', 'a|b'] });
  expect((await stampede(['report', dir, '--format', 'csv'])).stdout).toContain(`${dir},'=1+1,1000,1000,`);
  expect((await stampede(['report', dir, '--format', 'markdown'])).stdout).toContain('| a\\|b | 1,000 |');
});

test('names what is not a run', async () => {
  const { exitCode, stderr } = await stampede(['report', 'package.json']);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/^stampede: package.json is not a run directory.*stampede import/);
});
