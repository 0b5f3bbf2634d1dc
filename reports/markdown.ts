import type { Check } from '../core/verdict.ts';
import type { Answer, Block, Report, Section, Table } from './document.ts';
import { describeRuns, figureColumns, firstOf, printable, VERDICT_SIGNS, worstFirst } from './text.ts';

// A pull request's comment holds 65,536 characters.
const MAX_ROWS = 100;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Text that no Markdown reader takes for markup. An underscore inside a word is none. */
function escape(text: string): string {
  return printable(text)
    .trim()
    .replace(/[\\`*[\]|~$#]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? character)
    .replace(/^[-+](?![\d.])/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return [fence, ...text.trimEnd().split('\n').map(printable), fence].join('\n');
}

function list(items: string[]): string {
  const { shown, rest } = firstOf(items, MAX_ROWS);
  return [...shown, ...(rest ? [rest] : [])].map((item) => `- ${item}`).join('\n');
}

function table(block: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const { shown, rest } = firstOf(block.rows, MAX_ROWS);
  return [
    line(block.columns.map(escape)),
    line(figureColumns(block).map((isFigure) => (isFigure ? '--:' : '---'))),
    ...shown.map((row) => line(row.map(escape))),
    ...(rest ? ['', rest] : []),
  ].join('\n');
}

function checkItem(check: Check): string {
  const notes = [describeRuns(check), ...(check.proof ?? [])].flatMap((note) => (note ? `\n  - ${escape(note)}` : []));
  return `${VERDICT_SIGNS[check.verdict]} **${escape(check.name)}**: ${escape(check.message)}${notes.join('')}`;
}

function answerItem({ question, answer, detail }: Answer): string {
  return `${escape(question)} **${escape(answer)}**${detail ? `. ${escape(detail)}` : ''}`;
}

function block(content: Block): string {
  switch (content.type) {
    case 'text':
      return escape(content.text);
    case 'list':
      return list(content.items.map(escape));
    case 'code':
      return fenced(content.text);
    case 'table':
      return table(content);
    case 'checks':
      return list(worstFirst(content.checks).map(checkItem));
    case 'bars':
      return table({
        type: 'table',
        columns: [content.title, content.limit?.label ?? ''],
        rows: content.bars.map(({ label, text }) => [label, text]),
      });
    case 'chart':
      return '';
  }
}

function section({ title, blocks }: Section): string[] {
  const parts = blocks.map(block).filter(Boolean);
  return parts.length > 0 ? [`## ${escape(title)}`, ...parts] : [];
}

/** GitHub-flavoured Markdown, without the charts. */
export function renderMarkdown(report: Report): string {
  const verdict = report.verdict ? `**${VERDICT_SIGNS[report.verdict]} ${report.verdict.toUpperCase()}** ` : '';
  const parts = [
    `# ${escape(report.title)}`,
    `${verdict}${escape(report.headline)}`,
    escape(report.subtitle ?? ''),
    list(report.answers.map(answerItem)),
    ...report.sections.flatMap(section),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
