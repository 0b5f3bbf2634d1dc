import picocolors from 'picocolors';
import type { Check, Verdict } from '../core/verdict.ts';
import { alignRows, COLUMN_GAP, pad, widest, wrap } from './columns.ts';
import type { Answer, Bars, Block, Report, Table } from './document.ts';
import { describeRuns, figureColumns, firstOf, namesItself, printable, VERDICT_SIGNS, worstFirst } from './text.ts';

export interface TerminalOptions {
  color?: boolean | undefined;
  /** In character cells. */
  width?: number | undefined;
}

interface Screen {
  colors: ReturnType<typeof picocolors.createColors>;
  width: number;
}

const MAX_WIDTH = 120;
const MIN_WIDTH = 40;
const MAX_ROWS = 40;
const BAR_CELLS = 24;
const INDENT = '  ';
const VERDICT_COLORS = { pass: 'green', fail: 'red', inconclusive: 'yellow' } as const satisfies Record<
  Verdict,
  string
>;

/** Wraps text beside a lead, such as a bullet. `paint` colours the lead once it has been measured. */
function hanging(lead: string, text: string, { width }: Screen, paint: (lead: string) => string = String): string[] {
  const leadWidth = widest([lead]);
  return wrap(printable(text), width - leadWidth).map(
    (line, index) => (index === 0 ? paint(lead) : ' '.repeat(leadWidth)) + line,
  );
}

function limited<T>(items: T[], draw: (shown: T[]) => string[], { colors }: Screen): string[] {
  const { shown, rest } = firstOf(items, MAX_ROWS);
  return [...draw(shown), ...(rest ? [colors.dim(rest)] : [])];
}

function tableLines(table: Table, rows: string[][], { colors, width }: Screen): string[] {
  const cells = [table.columns, ...rows].map((row) => row.map(printable));
  const [header = [], ...body] = alignRows(cells, figureColumns(table), width);
  return [...header.map(colors.dim), ...body.flat()];
}

function checkLines(check: Check, screen: Screen): string[] {
  const paint = screen.colors[VERDICT_COLORS[check.verdict]];
  const text = namesItself(check) ? check.message : `${check.name}: ${check.message}`;
  const notes = check.verdict === 'pass' ? [] : [describeRuns(check), ...(check.proof ?? [])];
  return [
    ...hanging(`${VERDICT_SIGNS[check.verdict]} `, text, screen, paint),
    ...notes.flatMap((note) => (note ? hanging('    ', note, screen).map(screen.colors.dim) : [])),
  ];
}

function barLines({ title, limit }: Bars, bars: Bars['bars'], { colors }: Screen): string[] {
  const full = Math.max(limit?.value ?? 0, ...bars.map(({ value }) => value)) || 1;
  const labelWidth = widest(bars.map(({ label }) => printable(label)));
  const lines = bars.map(({ label, value, text }) => {
    const bar = '█'.repeat(Math.round((Math.max(0, value) / full) * BAR_CELLS)) || '▏';
    const paint = limit && value > limit.value ? colors.red : colors.blue;
    return `${pad(printable(label), labelWidth)}${COLUMN_GAP}${paint(bar)} ${printable(text)}`;
  });
  return [colors.dim(printable(limit ? `${title} (${limit.label})` : title)), ...lines];
}

function blockLines(block: Block, screen: Screen): string[] {
  switch (block.type) {
    case 'text':
      return hanging('', block.text, screen);
    case 'list':
      return limited(block.items, (items) => items.flatMap((item) => hanging('- ', item, screen)), screen);
    case 'code':
      return block.text.trimEnd().split('\n').map(printable);
    case 'table':
      return limited(block.rows, (rows) => tableLines(block, rows, screen), screen);
    case 'checks':
      return limited(worstFirst(block.checks), (checks) => checks.flatMap((each) => checkLines(each, screen)), screen);
    case 'bars':
      return limited(block.bars, (bars) => barLines(block, bars, screen), screen);
    case 'chart':
      return [];
  }
}

function answerLines(answers: Answer[], screen: Screen): string[] {
  const questionWidth = widest(answers.map(({ question }) => printable(question))) + COLUMN_GAP.length;
  const margin = ' '.repeat(questionWidth);
  return answers.flatMap(({ question, answer, detail }) => [
    ...wrap(printable(answer), screen.width - questionWidth).map(
      (line, index) => (index === 0 ? pad(printable(question), questionWidth) : margin) + screen.colors.bold(line),
    ),
    ...(detail ? hanging(margin, detail, screen) : []),
  ]);
}

function headLines({ title, subtitle, verdict, headline }: Report, screen: Screen): string[] {
  const { bold, dim } = screen.colors;
  const paint = (lead: string): string => (verdict ? bold(screen.colors[VERDICT_COLORS[verdict]](lead)) : lead);
  return [
    bold(printable(title)),
    ...(subtitle ? hanging('', subtitle, screen).map(dim) : []),
    '',
    ...hanging(verdict ? `${verdict.toUpperCase()}${COLUMN_GAP}` : '', headline, screen, paint),
  ];
}

/** The report without its charts and its `detail` sections. */
export function renderTerminal(report: Report, { color = false, width = 100 }: TerminalOptions = {}): string {
  const colors = picocolors.createColors(color);
  const screen = { colors, width: Math.min(Math.max(width, MIN_WIDTH), MAX_WIDTH) - INDENT.length };
  const indented = (lines: string[]): string => lines.map((line) => INDENT + line).join('\n');
  const sections = report.sections
    .filter(({ detail }) => !detail)
    .map(({ title, blocks }) => {
      const parts = blocks.map((block) => indented(blockLines(block, screen))).filter(Boolean);
      return parts.length > 0 ? `${colors.bold(printable(title))}\n${parts.join('\n\n')}` : '';
    });
  const parts = [headLines(report, screen).join('\n'), indented(answerLines(report.answers, screen)), ...sections];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
