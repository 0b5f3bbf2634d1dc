// Imports text as a file, without the command.
import { Tally } from '../../analysis/tally.ts';
import { readResults } from '../../importers/results.ts';
import { assessSource } from '../../workflows/import.ts';
import { scratch } from './cli.ts';
import { writeIn } from './results.ts';

export const read = (content, options) => assessSource(writeIn(scratch(), 'results', content), options);
export const summaryOf = async (content, options) => (await read(content, options)).summary;
export const counts = ({ steps }) =>
  Object.fromEntries(Object.entries(steps).map(([name, { requests }]) => [name, requests]));

export async function merge(...contents) {
  const dir = scratch();
  const tally = new Tally();
  const manifest = await readResults(
    contents.map((content, part) => writeIn(dir, `part-${part}`, content)),
    tally,
  );
  return { manifest, summary: tally.summary() };
}
