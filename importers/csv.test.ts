import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RowScanner } from './csv.ts';

function scan(chunks, delimiter = ',') {
  const rows = [];
  const scanner = new RowScanner(delimiter);
  const take = (row) => rows.push({ line: row.line, all: row.fields(), each: [3, 0, 1, 2].map((at) => row.text(at)) });
  for (const chunk of chunks) scanner.write(Buffer.from(chunk), take);
  return { isWhole: scanner.end(take), rows };
}

function pieces(bytes, size) {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
}

test('any table comes back as it was written, wherever the chunks end', () => {
  const field = fc.string({ unit: fc.constantFrom('a', '1', '"', ',', ';', '\n', '\r', ' ', '秒'), maxLength: 5 });
  const table = fc.array(fc.array(field, { minLength: 2, maxLength: 4 }), { minLength: 1, maxLength: 5 });
  const options = [
    fc.constantFrom(',', ';'),
    fc.constantFrom('\n', '\r\n', '\r'),
    fc.integer({ min: 1, max: 30 }),
    fc.boolean(),
  ];
  fc.assert(
    fc.property(table, ...options, (rows, delimiter, newline, size, endsInNewline) => {
      const quote = (text) =>
        /["\r\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
      const text = rows.map((row) => row.map(quote).join(delimiter)).join(newline) + (endsInNewline ? newline : '');
      const read = scan(pieces(Buffer.from(text), size), delimiter);
      expect(read.isWhole).toBe(true);
      expect(read.rows.map(({ all }) => all)).toEqual(rows);
      expect(read.rows.map(({ each }) => each)).toEqual(rows.map((row) => [3, 0, 1, 2].map((at) => row[at] ?? '')));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('lines are counted through quoted line breaks', () => {
  expect(scan(['a,"x\ny\nz"\nb,c\n']).rows.map(({ line }) => line)).toEqual([1, 4]);
});

test('any mix of line ends is read, and counted once', () => {
  expect(scan(['a,1\r', '\nb,2\rc,3\n\nd,4']).rows.map(({ line }) => line)).toEqual([1, 2, 3, 5]);
});

test('a quote left open is noticed, at the end or at the size limit', () => {
  expect(scan(['a,b\nc,"d\n']).isWhole).toBe(false);
  expect(() => scan(['a,"', 'x'.repeat(4_000_001)])).toThrow(/line 1.*quote/);
});
