import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../test/support/cli.ts';
import { readDataTable } from './data-table.ts';

function read(text) {
  const path = join(scratch(), 'users.csv');
  writeFileSync(path, text);
  return readDataTable(path, ['userId', 'token']);
}

test.each([
  ['clean', 'userId,token\n007,"a,b"\n8,c\n'],
  ['from Excel', '\ufeffsep=;\r\nuserId;token\r\n007;a,b\r\n8;c\r\n;\r\n'],
  ['with a title and empty rows', 'Test users, May\n\nUser ID\tTOKEN\n007\ta,b\n\n8\tc'],
  ['with the line ends of an old Mac', 'userId,token\r007,"a,b"\r8,c'],
  ['joined from two files', 'user_id|token\n007 | a,b\nuser_id|token\n8|c\n'],
])('a CSV %s gives the same table', async (_, text) => {
  expect(await read(text)).toEqual({
    columns: ['userId', 'token'],
    rows: [
      ['007', 'a,b'],
      ['8', 'c'],
    ],
  });
});

test.each([
  ['1,a\n2,b\n', /header row with the columns userId, token/],
  ['userId,token\n', /no rows/],
  ['userId,token\n1,a\n2,\n', /users.csv:3 has no token/],
  ['userId,token\n1,a,b\n', /users.csv:2 has more cells/],
  ['userId,token\n1.8E+18,a\n', /users.csv:2: a spreadsheet has rounded userId/],
  ['userId,token\n1,"a\n2,b\n', /users.csv:2 has a quote/],
  [Buffer.from('userId,token\n\xc3\xeb,a', 'latin1'), /Save it as UTF-8/],
])('%j is refused', (text, message) => expect(read(text)).rejects.toThrow(message));
