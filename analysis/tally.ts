import { type Fate, MAX_OUTCOMES, MAX_STEPS, OTHER_LABEL, Outcome } from '../core/sample.ts';
import type { Sample, Sink, UserEnd } from '../core/sample.ts';
import type { Figures, OutcomeFigures, Summary, Timeline } from '../core/summary.ts';
import { Histogram } from './histogram.ts';
import { TimelineBuilder } from './timeline.ts';

/** The requests of one step that share an outcome and a fate. Every figure is a sum of cells. */
interface Cell {
  outcome: string;
  outcomeIndex: number;
  fate: Fate;
  requests: number;
  /** Latencies of the steps that were due before sell-out, and after. */
  early: Histogram;
  late: Histogram;
}

/** Samples to a summary and a timeline, in flat memory. */
export class Tally implements Sink {
  readonly users = { served: 0, unserved: 0, apart: 0, crashed: 0 };
  private readonly steps = new Map<string, Cell[]>();
  private readonly outcomeNames: string[] = [];
  private readonly overTime = new TimelineBuilder();
  private firstStartMs = Infinity;
  private lastEndMs = -Infinity;
  private recent: Cell | undefined;
  private recentStep = '';

  /** `sellOutMs` is found on the way when samples come in the order that they ended. Otherwise give it. */
  constructor(private sellOutMs = Infinity) {}

  sample(sample: Sample): void {
    const { recent } = this;
    const isAsBefore =
      sample.step === this.recentStep && sample.outcome === recent?.outcome && sample.fate === recent.fate;
    const cell = isAsBefore ? recent : (this.recent = this.cellOf(sample));
    this.recentStep = sample.step;
    cell.requests++;
    if (sample.startMs < this.firstStartMs) this.firstStartMs = sample.startMs;
    if (sample.endMs > this.lastEndMs) this.lastEndMs = sample.endMs;
    if (sample.endMs < this.sellOutMs && cell.outcome === Outcome.soldOut) this.sellOutMs = sample.endMs;
    if (sample.endsStep) (sample.dueMs <= this.sellOutMs ? cell.early : cell.late).record(sample.endMs - sample.dueMs);
    this.overTime.record(sample, cell.outcomeIndex);
  }

  userEnd({ fate }: UserEnd): void {
    if (fate === 'served') this.users.served++;
    else this.users[fate]++;
  }

  timeline(): Timeline {
    return this.overTime.build(this.outcomeNames);
  }

  summary(): Summary {
    const cells = [...this.steps.values()].flat();
    const spanMs = cells.length > 0 ? this.lastEndMs - this.firstStartMs : null;
    const { served, unserved, apart, crashed } = this.users;
    const users = served + unserved + apart + crashed;
    const steps = [...this.steps].map(([name, ofStep]) => {
      const figures = figuresOf(ofStep, spanMs);
      return [name, users > 0 ? figures : { ...figures, users: null }];
    });
    const summary: Summary = { ...figuresOf(cells, spanMs), users: null, steps: Object.fromEntries(steps), spanMs };
    if (users > 0) Object.assign(summary, { users, servedShare: ratio(served, users - apart) });
    if (this.sellOutMs < Infinity) {
      const early = cells.map((cell) => ({ ...cell, late: new Histogram() }));
      const { users: stepCount, servedShare, latencyMs } = figuresOf(early, spanMs);
      summary.beforeSellOut = { sellOutMs: this.sellOutMs, steps: stepCount ?? 0, servedShare, latencyMs };
    }
    return summary;
  }

  private cellOf({ step, outcome, fate }: Sample): Cell {
    const cells = this.steps.get(step) ?? this.addStep(step);
    for (const cell of cells) if (cell.outcome === outcome && cell.fate === fate) return cell;

    const names = this.outcomeNames;
    const name = names.length < MAX_OUTCOMES || names.includes(outcome) ? outcome : OTHER_LABEL;
    if (!names.includes(name)) names.push(name);
    let cell = cells.find((known) => known.outcome === name && known.fate === fate);
    if (!cell) {
      const outcomeIndex = names.indexOf(name);
      cell = { outcome: name, outcomeIndex, fate, requests: 0, early: new Histogram(), late: new Histogram() };
      cells.push(cell);
    }
    return cell;
  }

  private addStep(step: string): Cell[] {
    const name = this.steps.size < MAX_STEPS ? step : OTHER_LABEL;
    const cells = this.steps.get(name) ?? [];
    this.steps.set(name, cells);
    return cells;
  }
}

function ratio(part: number, whole: number): number | null {
  return whole > 0 ? part / whole : null;
}

function latenciesOf(cells: Cell[]): Histogram {
  const merged = new Histogram();
  for (const { early, late } of cells) {
    merged.add(early);
    merged.add(late);
  }
  return merged;
}

const requestsOf = (cells: Cell[]): number => cells.reduce((sum, cell) => sum + cell.requests, 0);
const stepsOf = (cells: Cell[]): number => cells.reduce((sum, cell) => sum + cell.early.count + cell.late.count, 0);

function outcomesOf(cells: Cell[]): Record<string, OutcomeFigures> {
  const servedNames = new Set(cells.filter((cell) => cell.fate === 'served').map((cell) => cell.outcome));
  const groups = new Map<string, Cell[]>();
  for (const cell of cells.filter((each) => stepsOf([each]) > 0)) {
    // One step may count a name as served, and another not.
    const name =
      cell.fate !== 'served' && servedNames.has(cell.outcome) ? `${cell.outcome} (not served)` : cell.outcome;
    groups.set(name, [...(groups.get(name) ?? []), cell]);
  }
  const figures = [...groups].map(([name, group]) => [
    name,
    { count: stepsOf(group), served: group[0]?.fate === 'served', latencyMs: latenciesOf(group).latency() },
  ]);
  return Object.fromEntries(figures);
}

function figuresOf(cells: Cell[], spanMs: number | null): Figures {
  const served = cells.filter((cell) => cell.fate === 'served');
  const unserved = cells.filter((cell) => cell.fate === 'unserved');
  const requests = requestsOf(cells);
  return {
    users: stepsOf(cells),
    requests,
    errors: requestsOf(unserved),
    servedShare: ratio(stepsOf(served), stepsOf(served) + stepsOf(unserved)),
    requestsPerSecond: ratio(requests * 1000, spanMs ?? 0),
    latencyMs: latenciesOf(served).latency(),
    outcomes: outcomesOf(cells),
  };
}
