// Text in the fixed cells of a terminal, where 秒 takes two.
import stringWidth from 'string-width';

export const COLUMN_GAP = '  ';
const MIN_COLUMN_WIDTH = 10;

/** Breaks at spaces only, so that a path or a URL can still be copied. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  let used = Infinity;
  for (const word of text.split(' ')) {
    const wordWidth = stringWidth(word);
    const fits = used + 1 + wordWidth <= width;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
    used = fits ? used + 1 + wordWidth : wordWidth;
  }
  return lines;
}

export function widest(texts: string[]): number {
  return texts.reduce((width, text) => Math.max(width, stringWidth(text)), 0);
}

export function pad(text: string, width: number, toRight = false): string {
  const spaces = ' '.repeat(Math.max(0, width - stringWidth(text)));
  return toRight ? spaces + text : text + spaces;
}

/** Narrows the widest column until the row fits, or until all are as narrow as is readable. */
function fitWidths(natural: number[], available: number): number[] {
  const widths = natural.map((width) => Math.min(width, available));
  let excess = widths.reduce((sum, width) => sum + width + COLUMN_GAP.length, -COLUMN_GAP.length) - available;
  for (; excess > 0 && Math.max(...widths) > MIN_COLUMN_WIDTH; excess--) {
    const largest = Math.max(...widths);
    widths[widths.indexOf(largest)] = largest - 1;
  }
  return widths;
}

/** The lines of each row, with cells wrapped inside aligned columns. */
export function alignRows(rows: string[][], toRight: boolean[], width: number): string[][] {
  const natural = toRight.map((_, column) => widest(rows.map((row) => row[column] ?? '')));
  const limits = fitWidths(natural, width);
  const wrapped = rows.map((row) => limits.map((limit, column) => wrap(row[column] ?? '', limit)));
  const widths = limits.map((_, column) => widest(wrapped.flatMap((cells) => cells[column] ?? [])));
  return wrapped.map((cells) =>
    Array.from({ length: Math.max(...cells.map((lines) => lines.length)) }, (_, line) =>
      cells
        .map((lines, column) => pad(lines[line] ?? '', widths[column] ?? 0, toRight[column]))
        .join(COLUMN_GAP)
        .trimEnd(),
    ),
  );
}
