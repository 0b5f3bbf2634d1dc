import type { Plot } from './plot.ts';
import { specOf } from './spec.ts';
import { addTooltip } from './tooltip.ts';

// The page holds Vega's own builds, ahead of this script.
declare const vega: typeof import('vega');
declare const vegaLite: typeof import('vega-lite');

async function draw(frame: HTMLElement): Promise<void> {
  const plot = JSON.parse(frame.dataset.plot ?? '') as Plot;
  const { spec } = vegaLite.compile(specOf(plot, frame.clientWidth));
  frame.replaceChildren();
  const view = new vega.View(vega.parse(spec), { renderer: 'svg', container: frame, logLevel: vega.Error });
  await view.runAsync();
  view.finalize();
  // The frame names the chart. Vega's hundreds of shapes would only be noise to a screen reader.
  frame.firstElementChild?.setAttribute('aria-hidden', 'true');
  addTooltip(frame, plot);
}

/** Draws the charts under an element from the top down, and lets the browser paint in between. */
export async function drawCharts(root: HTMLElement): Promise<void> {
  root.dataset.charts = 'drawing';
  for (const frame of root.querySelectorAll<HTMLElement>('.plot:not(details:not([open]) *)')) {
    await draw(frame);
    // A timer would crawl in a tab that was opened in the background.
    await new Promise((resume) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resume;
      port2.postMessage(null);
    });
  }
  root.dataset.charts = 'drawn';
}
