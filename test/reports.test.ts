import { statSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runReport } from '../reports/run.ts';
import { writeReport } from '../workflows/report.ts';
import { launchBrowser, openReport, seriousAxeFindings } from './support/browser.ts';
import { scratch } from './support/cli.ts';
import { HOSTILE_LABELS, madeUpRun } from './support/made-up-run.ts';

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

async function hover(page, chart, share) {
  await chart.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await chart.boundingBox();
  await page.mouse.move(x + 48 + (width - 62) * share, y + height / 2);
  return chart.locator('.tooltip').innerText();
}

test('a run draws offline, with marks, tooltips and one time axis', async () => {
  const { page, problems } = await openReport(
    browser,
    await writeReport(scratch(), runReport(madeUpRun({ signalCount: 25 }))),
  );
  await expect(page.locator('.headline').innerText()).resolves.toContain('It did not hold');
  expect((await page.locator('.answers').boundingBox()).y).toBeLessThan(400);

  const charts = await page.locator('section .plot').all();
  expect(charts.length).toBeGreaterThanOrEqual(7);
  const tickXs = await page.$$eval('.plot svg', (svgs) =>
    svgs.map(
      (svg) => [...svg.querySelectorAll('text')].find((text) => text.textContent === '10 s').getBoundingClientRect().x,
    ),
  );
  expect(tickXs).toEqual(charts.map(() => tickXs[0]));
  await expect(charts[1].locator('svg text').allTextContents()).resolves.toEqual(
    expect.arrayContaining(['view is slow', 'alert: latency', 'sale switch off', 'latency turned upward']),
  );
  await expect(hover(page, charts[1], 0.6)).resolves.toMatch(/At 18\S* s\s+ms.*p99\s+2\d\d.*view is slow/s);
  await page.getByText('More signals').click();
  await page.waitForSelector('.folded .plot svg');
  await expect(seriousAxeFindings(page)).resolves.toEqual([]);
  expect((await page.pdf()).length).toBeGreaterThan(20_000);
  expect(problems).toEqual([]);
});

test('labels stay text in tables, legends, charts and tooltips, and the page fits a phone', async () => {
  const run = madeUpRun({ requests: 3000, steps: HOSTILE_LABELS, signalCount: HOSTILE_LABELS.length });
  const path = await writeReport(scratch(), runReport(run));
  const { page, problems } = await openReport(browser, path, { width: 360, height: 740 });
  const cells = await page.locator('td').allTextContents();
  let tooltips = '';
  for (const chart of await page.locator('.plot.compact').all()) tooltips += await hover(page, chart, 0.3);
  for (const label of HOSTILE_LABELS) {
    expect(cells).toContain(label);
    expect(tooltips).toContain(label);
  }
  await expect(page.locator('.plot svg').first().textContent()).resolves.toContain('</script><img');
  await expect(page.title()).resolves.toContain(HOSTILE_LABELS[0]);
  await expect(page.locator('img').count()).resolves.toBe(0);
  await expect(page.evaluate(() => document.documentElement.scrollWidth)).resolves.toBe(360);
  await expect(seriousAxeFindings(page)).resolves.toEqual([]);
  expect(problems).toEqual([]);
});

const MANY = process.env.STAMPEDE_TEST_FULL === '1' ? 10_000_000 : 100_000;

test(`the report of ${MANY} requests, a thousand steps and three hundred signals is under 5 MB`, async () => {
  const steps = Array.from({ length: 1000 }, (_, index) => `GET /catalogue/section/${index}`);
  const run = madeUpRun({ requests: MANY, steps, signalCount: 300, durationMs: 3_600_000 });
  expect(run.summary.requests).toBe(MANY);
  expect(statSync(await writeReport(scratch(), runReport(run))).size).toBeLessThan(5_000_000);
});
