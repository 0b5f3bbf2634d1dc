import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UsageError } from '../core/errors.ts';
import { hasChart, type Report } from '../reports/document.ts';
import { renderHtml } from '../reports/html.ts';
import { distPath } from '../runner/paths.ts';

const DOCUMENT = 'report.json';
const DOCUMENT_FORMAT = 1;
const DOCUMENT_SIGNATURE = /^\{\s*"format":\s*\d+,\s*"report":/;
const PAGE_SIGNATURE = / · Stampede<\/title>/;

async function isForeign(path: string, signature: RegExp): Promise<boolean> {
  return existsSync(path) && !signature.test(await readFile(path, 'utf8'));
}

function readAsset(name: string): Promise<string> {
  return readFile(distPath('browser', name), 'utf8');
}

/** The report as one offline page. */
export async function renderPage(report: Report): Promise<string> {
  const { sections, whatIf } = report;
  const scripts = [
    ...(whatIf || sections.some(hasChart) ? ['vega.js'] : []),
    'page.js',
    ...(whatIf ? ['what-if.js'] : []),
  ];
  return renderHtml(report, {
    css: await readAsset('page.css'),
    scripts: await Promise.all(scripts.map(readAsset)),
    worker: whatIf && (await readAsset('what-if-worker.js')),
  });
}

/** Writes report.html into a directory, and returns its path. Its content goes beside it, for `stampede report`. */
export async function writeReport(dir: string, report: Report): Promise<string> {
  // Other tools, such as Locust, use the same file names, and theirs are left alone.
  const name = (await isForeign(join(dir, 'report.html'), PAGE_SIGNATURE)) ? 'report.stampede.html' : 'report.html';
  const path = join(dir, name);
  const documentPath = join(dir, DOCUMENT);
  const page = await renderPage(report);
  try {
    await mkdir(dir, { recursive: true });
    await writeFile(path, page);
    if (!(await isForeign(documentPath, DOCUMENT_SIGNATURE)))
      await writeFile(documentPath, JSON.stringify({ format: DOCUMENT_FORMAT, report }));
  } catch (error) {
    throw new UsageError(`Cannot write the report into ${dir} (${messageOf(error)}). Give another --out.`);
  }
  return path;
}

/** What `writeReport` last wrote into a directory. undefined where there is none that this version reads. */
export async function readReport(dir: string): Promise<Report | undefined> {
  const path = join(dir, DOCUMENT);
  if (!existsSync(path) || (await isForeign(path, DOCUMENT_SIGNATURE))) return undefined;
  try {
    const { format, report } = JSON.parse(await readFile(path, 'utf8')) as { format?: number; report?: Report };
    return format === DOCUMENT_FORMAT ? report : undefined;
  } catch (error) {
    throw new UsageError(`${path} is damaged (${messageOf(error)}). Delete it to render the run alone.`);
  }
}
