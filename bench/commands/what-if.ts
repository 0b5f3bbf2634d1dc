import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { findProgram } from '../../runner/programs/find.ts';
import { type Bench, saleOf, writeFile } from './cases.ts';

const OFFLINE_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
];

/** Seconds from a keystroke in the page until the verdict shows, and until the counts do, for each change. */
export async function timeWhatIf(
  users: number,
  changes: number,
  bench: Bench,
): Promise<Record<'verdict' | 'counts', number[]>> {
  await bench.stampede('plan', writeFile(bench, 'sale.yaml', saleOf(users)), '--out', 'page');
  const browser = await chromium.launch({ executablePath: (await findProgram('chromium'))?.path, args: OFFLINE_FLAGS });
  try {
    const page = await browser.newPage();
    const reaches = (state: string): Promise<unknown> =>
      page.waitForFunction(`document.querySelector('.result')?.matches('${state}')`, null, { timeout: 120_000 });
    await page.goto(pathToFileURL(join(bench.dir, 'page/report.html')).href);
    await reaches('[data-state=planned]');
    const seconds = { verdict: [] as number[], counts: [] as number[] };
    for (let change = 1; change <= changes; change++) {
      const startMs = performance.now();
      await page.getByLabel('Threads a server').fill(String(200 + 10 * change));
      await reaches(':not([data-state=simulating])');
      seconds.verdict.push((performance.now() - startMs) / 1000);
      await reaches('[data-state=planned]');
      seconds.counts.push((performance.now() - startMs) / 1000);
    }
    return seconds;
  } finally {
    await browser.close();
  }
}
