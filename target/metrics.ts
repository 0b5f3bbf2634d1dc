// prom-client hashes labels at every update, which the hot path cannot afford.
// So code updates plain numbers, and they are copied into the registry when it is scraped.
import { Counter, Gauge, Histogram } from 'prom-client';

export interface Cell {
  value: number;
}

const SECONDS = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5];

/** Returns the function that gives the cell for each value of the label. */
export function counters(name: string, help: string, label?: string): (labelValue: string) => Cell {
  const cells = new Map<string, Cell>();
  new Counter({
    name: `stampede_${name}_total`,
    help,
    labelNames: label ? [label] : [],
    collect() {
      this.reset();
      for (const [labelValue, cell] of cells) this.inc(label ? { [label]: labelValue } : {}, cell.value);
    },
  });
  return (labelValue) => {
    let cell = cells.get(labelValue);
    if (!cell) cells.set(labelValue, (cell = { value: 0 }));
    return cell;
  };
}

export function counter(name: string, help: string): Cell {
  return counters(name, help)('');
}

/** A gauge is left out of a scrape while its value is NaN. */
export function gauge(name: string, help: string, value = 0): Cell {
  const cell = { value };
  new Gauge({
    name: `stampede_${name}`,
    help,
    collect() {
      if (Number.isNaN(cell.value)) this.remove();
      else this.set(cell.value);
    },
  });
  return cell;
}

/** One series of a histogram, with running totals that the monitor reads. */
export class Distribution {
  sum = 0;
  count = 0;
  constructor(private readonly series: { observe(value: number): void }) {}

  observe(value: number): void {
    this.sum += value;
    this.count++;
    this.series.observe(value);
  }

  observeSince(startMs: number): void {
    this.observe((performance.now() - startMs) / 1000);
  }
}

export function histogram(name: string, help: string, buckets = SECONDS): Distribution {
  return new Distribution(new Histogram({ name: `stampede_${name}`, help, buckets }));
}

export function histograms<V extends string>(
  name: string,
  help: string,
  label: string,
  values: V[],
): Record<V, Distribution> {
  const family = new Histogram({ name: `stampede_${name}`, help, buckets: SECONDS, labelNames: [label] });
  const series = values.map((value) => [value, new Distribution(family.labels(value))]);
  return Object.fromEntries(series) as Record<V, Distribution>;
}
