// prom-client hashes labels at every update, which the hot path cannot afford.
// So code updates plain numbers, and they are copied into the registry when it is scraped.
import { Counter, Gauge, type Metric, register } from 'prom-client';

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

/** One series of a histogram. */
export class Distribution {
  sum = 0;
  count = 0;
  /** One for each bound, and a last one for all above. */
  private readonly counts: number[];

  constructor(private readonly bounds: number[]) {
    this.counts = Array<number>(bounds.length + 1).fill(0);
  }

  observe(value: number): void {
    let bucket = 0;
    while (value > (this.bounds[bucket] ?? Infinity)) bucket++;
    this.counts[bucket]!++;
    this.sum += value;
    this.count++;
  }

  observeSince(startMs: number): void {
    this.observe((performance.now() - startMs) / 1000);
  }

  samples(name: string, labels: object): object[] {
    let total = 0;
    const buckets = this.counts.map((count, i) => ({
      metricName: `${name}_bucket`,
      labels: { ...labels, le: this.bounds[i] ?? '+Inf' },
      value: (total += count),
    }));
    return [
      ...buckets,
      { metricName: `${name}_sum`, labels, value: this.sum },
      { metricName: `${name}_count`, labels, value: this.count },
    ];
  }
}

function registerHistogram(shortName: string, help: string, series: [labels: object, Distribution][]): void {
  const name = `stampede_${shortName}`;
  const values = (): object[] => series.flatMap(([labels, distribution]) => distribution.samples(name, labels));
  const metric = { name, get: async () => ({ name, help, type: 'histogram', values: values() }) };
  register.registerMetric(metric as unknown as Metric);
}

export function histogram(name: string, help: string, bounds = SECONDS): Distribution {
  const distribution = new Distribution(bounds);
  registerHistogram(name, help, [[{}, distribution]]);
  return distribution;
}

export function histograms<V extends string>(
  name: string,
  help: string,
  label: string,
  values: V[],
): Record<V, Distribution> {
  const series = values.map((value) => [value, new Distribution(SECONDS)] as const);
  registerHistogram(
    name,
    help,
    series.map(([value, distribution]) => [{ [label]: value }, distribution]),
  );
  return Object.fromEntries(series) as Record<V, Distribution>;
}
