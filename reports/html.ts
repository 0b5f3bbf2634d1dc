import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { Report } from './document.ts';
import { ReportView } from './page/layout.tsx';

/** The built files that a page inlines. */
export interface PageAssets {
  css: string;
  scripts: string[];
  /** The source of the what-if section's worker. */
  worker?: string | undefined;
}

// The page can reach nothing outside itself. Vega compiles its expressions, and the simulator's worker is a blob.
const CONTENT_POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data:; worker-src blob:";

/** One file that needs no network. Its charts are drawn when it is opened, so writing it does not load Vega. */
export function renderHtml(report: Report, { css, scripts, worker }: PageAssets): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
<link rel="icon" href="data:,">
${renderToString(h('title', null, `${report.title} · Stampede`))}
<style>${css}</style>
</head>
<body>
${renderToString(h(ReportView, { report }))}
${worker ? `<script type="text/plain" id="worker">${worker}</script>` : ''}
${scripts.map((script) => `<script>${script}</script>`).join('\n')}
</body>
</html>
`;
}
