// One model for every report. Features map their data to it; the renderers turn it into text, Markdown or HTML.
import type { RunEvent } from '../core/evidence.ts';
import type { Check, Verdict } from '../core/verdict.ts';

export interface Report {
  title: string;
  verdict?: Verdict;
  /** The answer in one plain sentence. */
  headline: string;
  /** The first screen: will it hold, how many servers, what breaks first, how sure we are. */
  answers: Answer[];
  sections: Section[];
}

export interface Answer {
  question: string;
  answer: string;
  detail?: string;
}

export interface Section {
  title: string;
  blocks: Block[];
  /** Evidence that would crowd a terminal, so only pages and Markdown show it. */
  detail?: boolean;
}

export type Block =
  | { type: 'text'; text: string }
  | { type: 'list'; items: string[] }
  | { type: 'code'; text: string }
  | Table
  | { type: 'checks'; checks: Check[] }
  | Chart;

export interface Table {
  type: 'table';
  columns: string[];
  rows: string[][];
}

export interface Series {
  name: string;
  points: [x: number, y: number | null][];
  style?: 'line' | 'dashed' | 'points' | 'stacked';
}

/** Only pages draw charts. Those with `x: 'time'` share one axis, and their x values are ms from the run's start. */
export interface Chart {
  type: 'chart';
  title: string;
  x: 'time' | { label: string };
  yLabel: string;
  series: Series[];
  /** Vertical marks and bands. On other axes than time, `timeMs` is the x value. */
  marks?: RunEvent[];
  /** A horizontal line, such as the SLO. */
  limit?: { y: number; label: string };
}
