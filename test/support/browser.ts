import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { findProgram } from '../../runner/programs/find.ts';

export async function launchBrowser() {
  const program = await findProgram('chromium');
  const args = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
  return chromium.launch({ executablePath: program.path, args: [...args, '--disable-gpu', '--no-first-run'] });
}

/** Opens a report with no network, once its charts are drawn. `problems` gathers errors, dialogs and requests. */
export async function openReport(browser, path, viewport = { width: 1280, height: 800 }) {
  const context = await browser.newContext({ offline: true, viewport });
  // The machine may be busy with other tests.
  context.setDefaultTimeout(120_000);
  const page = await context.newPage();
  const problems = [];
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('dialog', (dialog) => problems.push('a dialog opened') && dialog.dismiss());
  page.on('request', (request) => /^(file|blob|data):/.test(request.url()) || problems.push(request.url()));
  await page.goto(pathToFileURL(path).href);
  await page.waitForSelector('body[data-charts=drawn]').catch((error) => {
    throw new Error(problems.join('\n') || error.message);
  });
  return { page, problems };
}

export async function seriousAxeFindings(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ['violations'] }));
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
}
