import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratch, stampede, stampedeJson, writeConfig } from '../support/cli.ts';

const isFull = process.env.STAMPEDE_TEST_FULL === '1';
const drill = (...args) => stampedeJson(['drill', ...args, '--out', join(scratch(), 'out')]);
const troubles = ({ drills }) =>
  drills.flatMap(({ name, findings }) => findings.map(({ message }) => `${name}: ${message}`));

describe('stampede drill', () => {
  test('an old Redis snapshot makes redis-counter oversell, with proof, and leaves the default unharmed', async () => {
    const { exitCode, json } = await drill('redis-old-snapshot', '--strategy', 'batched,redis-counter');
    const [batched, counter] = json.drills;
    expect(troubles({ drills: [batched] })).toEqual([]);
    expect(batched.recoveries.map(({ fault }) => fault)).toEqual(Array(3).fill('redis.restore-snapshot'));
    expect(counter.damage).toContain('oversold');
    expect(counter.findings.find(({ name }) => name === 'no oversell').proof[0]).toMatch(/Oversold: \d+ units/);
    expect(exitCode).toBe(1);
    expect(readFileSync(join(counter.dir, 'report.html'), 'utf8')).toContain('redis.restore-snapshot');
  });

  test('seeded random schedules keep every invariant, and each names its replay', async () => {
    const { exitCode, json } = await drill('--seeds', isFull ? '8' : '2');
    expect(troubles(json)).toEqual([]);
    expect(json.drills[1].replay).toBe('stampede drill --seed 2 --strategy batched');
    expect(exitCode).toBe(0);
  });

  test.runIf(isFull)('the default strategy passes the whole catalogue', { timeout: 600_000 }, async () => {
    const { exitCode, json } = await drill();
    expect(troubles(json)).toEqual([]);
    expect(exitCode).toBe(0);
  });

  test('a misspelt drill is refused before anything starts', async () => {
    const { exitCode, stderr } = await stampede(['drill', 'redis-kiled']);
    expect({ exitCode, stderr }).toEqual({
      exitCode: 2,
      stderr: expect.stringContaining('Did you mean redis-killed?'),
    });
  });
});

test.each(['SIGINT', 'SIGKILL'])("a fault in the user's own system is healed after %s", async (signal) => {
  const server = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
  await new Promise((resolve) => server.once('listening', resolve));
  onTestFinished(() => void server.close());
  const dir = scratch();
  const file = writeConfig(dir, {
    target: { url: `http://127.0.0.1:${server.address().port}` },
    traffic: { stages: [{ rate: 5, duration: '60s' }] },
    journeys: [{ name: 'visitor', steps: [{ name: 'home', path: '/' }] }],
    faults: [{ name: 'outage', run: 'touch broken', heal: 'mv broken healed', at: '0s', for: '1h' }],
  });
  const command = stampede(['run', file, '--driver', 'node'], { cwd: dir });
  await expect.poll(() => existsSync(join(dir, 'broken')), { timeout: 60_000 }).toBe(true);
  command.kill(signal);
  await command;
  await expect.poll(() => existsSync(join(dir, 'healed')), { timeout: 20_000 }).toBe(true);
});

test('Ctrl-C thaws a frozen database, so that the partial run is still audited', async () => {
  const dir = scratch();
  const faults = [{ do: 'database.freeze', at: '500ms', for: '1h' }];
  const file = writeConfig(dir, { traffic: { stages: [{ rate: 20, duration: '60s' }] }, faults });
  const command = stampede(['run', file, '--driver', 'node', '--json'], { cwd: dir });
  for await (const line of command.iterable({ from: 'stderr' }))
    if (line.includes('database.freeze')) command.kill('SIGINT');
  const { exitCode, stdout } = await command;
  expect(exitCode).toBe(3);
  expect(JSON.parse(stdout).checks).toContainEqual(expect.objectContaining({ name: 'no oversell', verdict: 'pass' }));
});
