import Papa from 'papaparse';
import { UsageError } from '../core/errors.ts';
import type { DataTable } from '../core/play/playbook.ts';
import { readTextFile } from './text-file.ts';

const MAX_FILE_MIB = 256;
const SEPARATORS = [',', ';', '\t', '|'];
/** A title, or Excel's `sep=` line, may stand above the header. */
const HEADER_SEARCH_CHARS = 64 * 1024;
const MANGLED_NUMBER = /^\d[.,]\d+E\+\d+$/;

const normalised = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, '');

function parse(text: string, delimiter: string): Papa.ParseResult<string[]> {
  return Papa.parse<string[]>(text, { delimiter, transform: (cell) => cell.trim() });
}

/** The first row that has every needed column, under whichever separator splits it most. */
function findHeader(text: string, needed: string[]): { delimiter: string; index: number } | undefined {
  const candidates = SEPARATORS.flatMap((delimiter) => {
    const rows = parse(text.slice(0, HEADER_SEARCH_CHARS), delimiter).data;
    const index = rows.findIndex((row) => {
      const names = row.map(normalised);
      return row.some(Boolean) && !/^sep=/.test(names[0]!) && needed.every((name) => names.includes(normalised(name)));
    });
    return index === -1 ? [] : [{ delimiter, index, width: rows[index]!.length }];
  });
  return candidates.sort((a, b) => b.width - a.width)[0];
}

/** Reads the users' CSV. Messages name lines and columns, never values, which may be tokens. */
export async function readDataTable(path: string, needed: string[]): Promise<DataTable> {
  const text = await readTextFile(path, MAX_FILE_MIB);
  const found = findHeader(text, needed);
  if (!found) throw new UsageError(`${path} needs a header row with the columns ${needed.join(', ')}.`);

  const { data: lines, errors } = parse(text, found.delimiter);
  if (errors[0])
    throw new UsageError(`${path}:${(errors[0].row ?? 0) + 1} has a quote out of place. Close it, or double it.`);
  const header = lines[found.index]!;
  const columns = header.map((name) => needed.find((wanted) => normalised(wanted) === normalised(name)) ?? name);
  const twice = needed.find((name) => columns.indexOf(name) !== columns.lastIndexOf(name));
  if (twice) throw new UsageError(`${path} has two columns named ${twice}. Rename one.`);

  const rows = lines.filter((row, index) => {
    if (index <= found.index || !row.some(Boolean) || row.join() === header.join()) return false;
    const at = `${path}:${index + 1}`;
    if (row.slice(header.length).some(Boolean))
      throw new UsageError(`${at} has more cells than the header. Quote them.`);
    const empty = needed.find((name) => !row[columns.indexOf(name)]);
    if (empty) throw new UsageError(`${at} has no ${empty}. Fill it in, or delete the row.`);
    const mangled = row.findIndex((cell) => MANGLED_NUMBER.test(cell));
    if (mangled === -1 || (needed.length > 0 && !needed.includes(columns[mangled]!))) return true;
    throw new UsageError(`${at}: a spreadsheet has rounded ${columns[mangled]}. Export that column as text.`);
  });
  if (rows.length === 0) throw new UsageError(`${path} has no rows below its header.`);
  return { columns, rows };
}
