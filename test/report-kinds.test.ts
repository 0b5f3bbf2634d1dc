// Every command's page, as the command wrote it, in a browser with no network.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchBrowser, openReport, seriousAxeFindings } from './support/browser.ts';
import { scratch, stampede, writeConfig } from './support/cli.ts';
import { serve } from './support/http.ts';
import { HOSTILE_LABELS } from './support/made-up-run.ts';
import { jtl, steady, writeIn } from './support/results.ts';

const PHONE = { width: 360, height: 740 };
const steps = HOSTILE_LABELS.map((name) => ({ name, path: '/' }));
const FILE = {
  traffic: { stages: [{ rate: 40, duration: '1s' }] },
  journeys: [{ name: 'user', steps }],
  slo: { p99: '2s' },
  system: { app: { serviceTime: '10ms' } },
};

function results(cwd, elapsed) {
  const rows = HOSTILE_LABELS.flatMap((label) => steady(100, { label, elapsed }, 5000));
  return writeIn(cwd, `${elapsed}.jtl`, jtl(rows));
}

async function server() {
  return (await serve((_, response) => response.end())).url;
}

async function liveFile(cwd) {
  return writeConfig(cwd, { ...FILE, target: { url: await server() } });
}

const QUICK = {
  import: (cwd) => ['import', results(cwd, 10)],
  gate: (cwd) => [
    'gate',
    ...[30, 31, 32].map((ms) => results(cwd, ms)),
    '--baseline',
    ...[9, 10, 11].map((ms) => results(cwd, ms)),
  ],
};

const SHORT = ['--duration', '1s', '--driver', 'node'];
const SLOW = {
  simulate: (cwd) => ['simulate', writeConfig(cwd, FILE)],
  'plan from flags': () => ['plan', '--users', '20000', '--within', '60s', '--stock', '100'],
  async trend(cwd) {
    const baselines = [10, 11, 30].map((ms) => [results(cwd, ms), '--out', `${ms}.json`]);
    for (const args of baselines) await stampede(['baseline', 'save', ...args], { cwd });
    return ['baseline', 'trend', ...baselines.map((args) => args.at(-1))];
  },
  breakpoint: async (cwd) => ['breakpoint', await liveFile(cwd), '--from', '20', '--max', '40', ...SHORT],
  calibrate: async (cwd) => ['calibrate', await liveFile(cwd), '--steps', '2', ...SHORT],
  async compare(cwd) {
    const [a, b] = [await server(), await server()];
    return ['compare', a, b, '--config', writeConfig(cwd, FILE), '--runs', '3', '--driver', 'node'];
  },
  drill: () => ['drill', 'redis-killed'],
  rehearse: () => ['rehearse', '--load', '100', '--stock', '50', '--duration', '3s', '--driver', 'node'],
  versus: () => ['versus', '--strategies', 'batched,row-lock', '--peak', '100', '--stock', '50', ...SHORT],
};

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

test.each(Object.entries({ ...QUICK, ...(process.env.STAMPEDE_TEST_FULL === '1' && SLOW) }))(
  'the page of %s draws on a phone with no error and no serious axe finding',
  async (_, prepare) => {
    const cwd = scratch();
    const { exitCode, stderr } = await stampede([...(await prepare(cwd)), '--out', 'out'], { cwd });
    expect([0, 1, 3], stderr).toContain(exitCode);
    const { page, problems } = await openReport(browser, join(cwd, 'out/report.html'), PHONE);
    if (await page.locator('.what-if').count()) await page.waitForSelector('[data-state=planned] [data-charts=drawn]');
    await expect(page.locator('img, section .plot:empty').count()).resolves.toBe(0);
    await expect(page.locator('body').innerText()).resolves.not.toMatch(/\bNaN\b|undefined|\[object/);
    await expect(page.evaluate(() => document.documentElement.scrollWidth)).resolves.toBe(PHONE.width);
    await expect(seriousAxeFindings(page)).resolves.toEqual([]);
    expect(problems).toEqual([]);
    await page.context().close();
  },
);
