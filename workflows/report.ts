import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Report } from '../reports/document.ts';
import { hasCharts, renderHtml } from '../reports/html.ts';
import { distPath } from '../runner/paths.ts';

function readAsset(name: string): Promise<string> {
  return readFile(distPath('browser', name), 'utf8');
}

/** The report as one offline page. */
export async function renderPage(report: Report): Promise<string> {
  const scripts = [...(hasCharts(report) ? ['vega.js'] : []), 'page.js'];
  return renderHtml(report, { css: await readAsset('page.css'), scripts: await Promise.all(scripts.map(readAsset)) });
}

/** Writes report.html into a directory, and returns its path. */
export async function writeReport(dir: string, report: Report): Promise<string> {
  const path = join(dir, 'report.html');
  await mkdir(dir, { recursive: true });
  await writeFile(path, await renderPage(report));
  return path;
}
