import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { render } from 'preact-render-to-string';
import type { Product } from '../mechanisms/catalogue.ts';

// The build puts it beside the service.
const script = readFileSync(new URL('browser/sale-page.js', import.meta.url), 'utf8');

const style = `
body { font: 1.1rem/1.5 system-ui, sans-serif; margin: 0; background: #f4f4f5; color: #18181b }
main { max-width: 26rem; margin: 10vh auto; padding: 2rem; background: #fff; border-radius: 0.75rem }
h1 { margin: 0; line-height: 1.2; overflow-wrap: anywhere }
#countdown { font-size: 1.5rem; font-weight: 600; font-variant-numeric: tabular-nums; margin-bottom: 0 }
#stock { margin-top: 0; color: #52525b }
button { width: 100%; padding: 0.8rem; font: inherit; font-weight: 600; border: 0; border-radius: 0.5rem;
  background: #b91c1c; color: #fff; cursor: pointer }
button:disabled { background: #d4d4d8; color: #3f3f46; cursor: default }
#result { min-height: 3rem; margin-bottom: 0; overflow-wrap: anywhere }`;

const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
export const PAGE_POLICY = `default-src 'none'; connect-src 'self'; img-src data:; script-src ${hash(script)}; style-src ${hash(style)}`;

export function renderSalePage({ name, description, saleId }: Product): string {
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{name}</title>
        <link rel="icon" href="data:," />
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body data-sale={saleId}>
        <main>
          <h1>{name}</h1>
          <p>{description}</p>
          <p id="countdown" role="timer">
            Loading…
          </p>
          <p id="stock" />
          <button id="buy" disabled>
            Buy now
          </button>
          <p id="result" role="status" />
        </main>
        <script dangerouslySetInnerHTML={{ __html: script }} />
      </body>
    </html>
  );
  return `<!doctype html>${render(page)}`;
}
