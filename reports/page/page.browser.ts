import { drawCharts } from './draw.ts';
import './page.css';

const RESIZE_SETTLE_MS = 150;

let drawing = drawCharts(document.body);
let drawnWidth = innerWidth;
let resizeTimer: number | undefined;

addEventListener('resize', () => {
  clearTimeout(resizeTimer);
  resizeTimer = window.setTimeout(() => {
    // A phone also resizes, in height only, as its address bar slides away.
    if (innerWidth !== drawnWidth) drawing = drawing.then(() => drawCharts(document.body));
    drawnWidth = innerWidth;
  }, RESIZE_SETTLE_MS);
});

for (const details of document.querySelectorAll<HTMLElement>('.folded'))
  details.ontoggle = () => (drawing = drawing.then(() => drawCharts(details)));

// Printing does not wait, so charts that were never drawn stay out.
addEventListener('beforeprint', () => {
  for (const details of document.querySelectorAll<HTMLDetailsElement>('details:not(:has(.plot:empty))'))
    details.open = true;
});
