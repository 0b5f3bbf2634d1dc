import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { formatMs, formatShare } from '../core/format.ts';
import { launchBrowser, openReport, seriousAxeFindings } from './support/browser.ts';
import { scratch, stampede, stampedeJson, writeConfig } from './support/cli.ts';

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

const buy = { name: '</script><img src=x onerror=alert(1)>', path: '/?SECRET', headers: { cookie: 'SECRET' } };
const FILE = {
  target: { url: 'https://user:SECRET@shop.example' },
  traffic: { stages: [{ rate: 2000, duration: '3s' }] },
  journeys: [{ name: 'buyer', steps: [{ ...buy, body: 'SECRET' }] }],
  slo: { p99: '1s' },
  system: { app: { serviceTime: { mean: '100ms', distribution: 'exponential' } }, redis: { hotKeyShare: '0%' } },
};

async function saveBy(page, action, path) {
  const [download] = await Promise.all([page.waitForEvent('download'), action()]);
  await download.saveAs(path);
  return path;
}

test('a change in the page gives the answer that the command line gives for the saved file', async () => {
  const dir = scratch();
  const own = writeConfig(dir, FILE);
  await stampede(['plan', own, '--out', dir]);
  for (const name of ['report.html', 'report.json'])
    expect(readFileSync(join(dir, name), 'utf8').includes('SECRET')).toBe(false);

  const { page, problems } = await openReport(browser, join(dir, 'report.html'));
  await page.waitForSelector('[data-state=planned] .outcome.pass');
  const typed = {
    'Traffic, ×': 3,
    'Timeout, ms': 800,
    Retries: 1,
    Servers: 2,
    'Threads a server': 150,
    'Connections a server': 400,
    'Redis nodes': 2,
  };
  for (const [label, value] of Object.entries(typed)) await page.getByLabel(label, { exact: true }).fill(String(value));
  await page.waitForSelector('[data-state=planned] .outcome.fail');
  await page.waitForSelector('.result [data-charts=drawn] svg');
  expect(page.workers()).toHaveLength(1);
  const shown = await page.locator('.result').innerText();

  const saved = await saveBy(page, () => page.getByText('Save stampede.yaml').click(), join(dir, 'saved.yaml'));
  const edited = await saveBy(page, () => page.setInputFiles('[type=file]', own), join(dir, 'edited.yaml'));
  expect(readFileSync(edited, 'utf8')).toContain('cookie: SECRET');
  for (const file of [saved, edited]) {
    const { verdict, summary } = (await stampedeJson(['simulate', file], { cwd: dir })).json;
    expect(verdict).toBe('fail');
    expect(shown).toContain(`${formatShare(summary.servedShare)} served`);
    expect(shown).toContain(`p99 ${formatMs(summary.latencyMs.p99)}`);
    expect(shown).toContain(`${summary.requests.toLocaleString('en')} requests`);
  }
  const { recommended } = (await stampedeJson(['plan', saved], { cwd: dir })).json;
  expect(shown).toMatch(new RegExp(`\\b${recommended.appServers} (application )?servers`));
  await expect(seriousAxeFindings(page)).resolves.toEqual([]);

  await page.getByLabel('Servers', { exact: true }).fill('0');
  await expect(page.locator('[data-state=error]').innerText()).resolves.toContain('must be 1 or more');
  await page.getByText('Reset').click();
  await page.waitForSelector('.outcome.pass');
  expect(problems).toEqual([]);
});
