// Installs the package as users do, far from the checkout. It takes minutes and the npm registry.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const TIMEOUT_MS = 600_000;

const CONSUMER = `
import { defineJourney, gate, plan, simulate } from 'stampede';

const file = { traffic: { stages: [{ rate: 100, duration: '5s' }] }, system: { app: { serviceTime: '10ms' } } };
const verdict: 'pass' | 'fail' | 'inconclusive' = (await simulate(file)).verdict;
console.log(verdict, (await plan(file)).recommended?.appServers, typeof gate, typeof defineJourney);

// @ts-expect-error: a duration needs its unit
export const wrong = () => simulate({ client: { timeout: 5 } });
`;

describe.runIf(process.env.STAMPEDE_TEST_FULL === '1')('installed', () => {
  let root;
  let source;

  // From a copy, since packing builds dist/ again while other tests run from it.
  beforeAll(async () => {
    root = mkdtempSync(join(tmpdir(), 'stampede-install-'));
    source = join(root, 'source');
    const { stdout } = await execa`git ls-files --cached --others --exclude-standard`;
    for (const file of stdout.split('\n').filter(existsSync)) cpSync(file, join(source, file));
    const git = execa({ cwd: source });
    await git`git init --quiet`;
    await git`git add .`;
    await git`git -c user.name=test -c user.email=test@example.com commit --quiet --message copy`;
  });
  afterAll(() => rmSync(root, { recursive: true, force: true }));

  /** Installs into an empty folder, and returns a way to run commands there. */
  async function install(name, from) {
    const cwd = join(root, name);
    mkdirSync(cwd);
    // Without --prefix, npm installs into any project that it finds above the folder.
    await execa({ cwd })`npm install --prefix . --prefer-offline --no-audit --no-fund ${from}`;
    return { cwd, run: execa({ cwd, reject: false }) };
  }

  async function expectMainJob({ cwd, run }) {
    const { exitCode, stdout, stderr } = await run`npx --no stampede rehearse --out sale`;
    expect(exitCode, `${stdout}\n${stderr}`).toBe(0);
    expect(stdout).toMatch(/PASS.*server.*Report: sale\/report.html/s);
    expect(readFileSync(join(cwd, 'sale/report.html'), 'utf8').includes('data-plot')).toBe(true);
  }

  test(
    'from the tarball, it runs the main job and its API has types',
    async () => {
      symlinkSync(resolve('node_modules'), join(source, 'node_modules'));
      const { stdout } = await execa({ cwd: source })`npm pack --silent --pack-destination ${root}`;
      const folder = await install('from-tarball', join(root, stdout.split('\n').at(-1)));
      await expectMainJob(folder);

      writeFileSync(join(folder.cwd, 'consumer.mts'), CONSUMER);
      const tsc = resolve('node_modules/.bin/tsc');
      const compiled = await folder.run`${tsc} --strict --module nodenext --target es2022 consumer.mts`;
      expect(compiled.stdout).toBe('');
      expect((await folder.run`node consumer.mjs`).stdout).toMatch(/^pass \d+ function function$/);
      expect((await folder.run`node -p ${'require("stampede/schema.json").title'}`).stdout).toBe('stampede.yaml');
    },
    TIMEOUT_MS,
  );

  test(
    'from a git URL, it runs the main job',
    async () => expectMainJob(await install('from-git', `git+file://${source}`)),
    TIMEOUT_MS,
  );
});
