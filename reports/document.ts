// One model for every report. Features map their data to it; the renderers turn it into text, Markdown or HTML.
import type { RunEvent } from '../core/evidence.ts';
import type { Check, Verdict } from '../core/verdict.ts';
import type { WhatIf } from './what-if/controls.ts';

export interface Report {
  title: string;
  verdict?: Verdict;
  /** The answer in one plain sentence. */
  headline: string;
  /** The first screen: will it hold, how many servers, what breaks first, how sure we are. */
  answers: Answer[];
  sections: Section[];
  /** What the report is about, in one small line: the system, the machine, the date. */
  subtitle?: string;
  /** Controls that run the simulator in the page. `withWhatIf` adds them. */
  whatIf?: WhatIf;
}

export interface Answer {
  question: string;
  /** A few words, set large: `9 servers`. The reasons go in `detail`. */
  answer: string;
  detail?: string;
  /** Marks the answer as good, bad or open, where the words alone do not say. */
  verdict?: Verdict | undefined;
}

export interface Section {
  title: string;
  blocks: Block[];
  /** Evidence that would crowd a terminal, so only pages and Markdown show it. */
  detail?: boolean;
  /** At the foot of a page, and closed until the reader opens it. Its charts are drawn then. */
  folded?: boolean;
}

export type Block =
  | { type: 'text'; text: string }
  | { type: 'list'; items: string[] }
  | { type: 'code'; text: string }
  | Table
  | { type: 'checks'; checks: Check[] }
  | Bars
  | Chart;

export interface Table {
  type: 'table';
  columns: string[];
  rows: string[][];
}

/** A few figures of one kind side by side, such as how much of each resource is used. Every renderer draws them. */
export interface Bars {
  type: 'bars';
  title: string;
  /** `text` is the value as people read it, with its unit. */
  bars: { label: string; value: number; text: string }[];
  /** Bars past it are marked. */
  limit?: { value: number; label: string };
}

export type Color = 'blue' | 'red' | 'green' | 'orange' | 'purple' | 'sky' | 'black' | 'grey';

export interface Series {
  name: string;
  points: [x: number, y: number | null][];
  style?: 'line' | 'dashed' | 'points' | 'stacked' | 'area';
  /** Left out, the next free one. A prediction is dashed in the colour of its measurement. */
  color?: Color;
}

/** A `note` is something that the report noticed, such as where latency turned upward. */
export interface Mark extends Omit<RunEvent, 'kind'> {
  kind: RunEvent['kind'] | 'note';
}

/** Only pages draw charts. Those with `x: 'time'` share one axis, and their x values are ms from the run's start. */
export interface Chart {
  type: 'chart';
  title: string;
  /** With `categories`, x values are indexes into them, such as the commits of a trend. */
  x: 'time' | { label: string; categories?: string[] };
  /** The unit. */
  yLabel: string;
  /** `log` for figures that span orders of magnitude. */
  yScale?: 'log' | undefined;
  series: Series[];
  /** Vertical marks and bands. On other axes than time, `timeMs` is the x value. */
  marks?: Mark[];
  /** A horizontal line, such as the SLO. */
  limit?: { y: number; label: string };
  /** How to read it, or what it shows, in a sentence. */
  caption?: string;
  /** Half the height, for one of many. */
  compact?: boolean;
}

export function hasChart({ blocks }: Section): boolean {
  return blocks.some(({ type }) => type === 'chart');
}
