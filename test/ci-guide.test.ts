import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { configFromText } from '../workflows/config.ts';

const guide = readFileSync('docs/ci.md', 'utf8');
const examples = [...guide.matchAll(/```yaml\n([^]*?)```/g)].map(([, text]) => text);
const [github, gitlab] = examples.slice(-2).map((text) => parse(text));

test("the guide's files are valid", () => {
  const gates = examples.slice(0, -2).map((text) => configFromText(text, 'docs/ci.md').gate);
  expect(gates).toMatchObject([{ limits: { length: 3 } }, { minEffect: 0.05 }, { compare: { warmUp: 5000 } }]);
});

test.each([
  [0, 0],
  [1, 1],
  [2, 2],
  [3, 0],
])('the GitHub step turns exit code %d into %d', async (ofGate, ofStep) => {
  const { run } = github.jobs.gate.steps.find(({ name }) => name === 'Compare');
  expect(run).toContain('--driver node');
  const step = await execa('bash', ['-e', '-c', `npx() { return ${ofGate}; }\n${run}`], { reject: false });
  expect([step.exitCode, step.stdout.includes('::warning::')]).toEqual([ofStep, ofGate === 3]);
});

test('the GitLab job pins the driver and allows exit code 3', () => {
  expect(gitlab.performance.script.at(-1)).toContain('--driver node');
  expect(gitlab.performance.allow_failure).toEqual({ exit_codes: 3 });
});
