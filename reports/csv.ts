export type CsvCell = string | number | null | undefined;

function field(cell: CsvCell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  // A spreadsheet runs text that starts like a formula. The apostrophe keeps it text.
  const text = /^\s*[=+\-@]|^[\t\r]/.test(cell) && !/^[+-]?[\d.]+%?$/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** RFC 4180. The first row is the header, and an unknown figure is an empty field. */
export function renderCsv(rows: CsvCell[][]): string {
  return rows.map((row) => `${row.map(field).join(',')}\r\n`).join('');
}
