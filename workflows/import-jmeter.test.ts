import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { counts, merge, read, summaryOf } from '../test/support/importing.ts';
import { jtl, JTL_HEADER, jtlRow, START_MS, steady } from '../test/support/results.ts';

const inTransaction = (count) => `Number of samples in transaction : ${count}, number of failing samples : 0`;

describe('JMeter CSV', () => {
  const plain = jtl([{ elapsed: 100 }, { at: 200, elapsed: 300 }, { at: 900, elapsed: 100, code: 503 }]);

  test('gives the figures of its rows, and no users', async () => {
    const { summary, verdict, manifest } = await read(plain);
    expect(summary).toMatchObject({ users: null, requests: 3, errors: 1, servedShare: 2 / 3, requestsPerSecond: 3 });
    expect(summary.latencyMs).toMatchObject({ p50: 100, max: 300 });
    expect(Object.keys(summary.outcomes)).toEqual(['ok', 'http_503']);
    expect(manifest.startedAt).toBe(new Date(START_MS).toISOString());
    expect(verdict).toBe('pass');
  });

  test.each([
    ['gzip', (text) => gzipSync(text)],
    ['a byte-order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['CR alone', (text) => text.replaceAll('\n', '\r')],
    ['a title and empty rows', (text) => `Friday's test\n\n${text.replaceAll('\n', '\n,,,,,,,\n\n')}`],
    ['capitals', (text) => text.replace(JTL_HEADER, JTL_HEADER.toUpperCase()).replaceAll('true', 'TRUE')],
    ['the header again', (text) => `${text}${JTL_HEADER}\n`],
    ['no last line break', (text) => text.trimEnd()],
    ...[',', '|', '\t', ';'].map((mark) => [
      `no header, split by ${JSON.stringify(mark)}`,
      (text) => text.slice(JTL_HEADER.length + 1).replaceAll(',', mark),
    ]),
  ])('reads the same with %s', async (_, change) => {
    const changed = await read(change(plain));
    expect(changed.summary).toEqual(await summaryOf(plain));
    expect(changed.verdict).toBe('pass');
  });

  test('with no header and other columns, asks for them and then uses them', async () => {
    const bare = `${START_MS}|250|true|buy\n`;
    await expect(read(bare)).rejects.toThrow(/no header.*--columns/);
    const summary = await summaryOf(bare, { columns: ['timeStamp', 'elapsed', 'success', 'label'] });
    expect(summary.steps.buy.latencyMs.max).toBe(250);
  });

  test('two generators merge by sample, so 10 slow ones in 1,000 leave p95 at 10 ms', async () => {
    const { summary } = await merge(jtl(steady(990)), jtl(steady(10, { elapsed: 2000 })));
    expect(summary).toMatchObject({ requests: 1000, latencyMs: { p95: 10, max: 2000 } });
  });

  test('5,000 slow rows are not forgotten after 20,000 fast ones', async () => {
    const summary = await summaryOf(jtl([...steady(5000, { elapsed: 3000 }), ...steady(20_000)]));
    expect(summary.latencyMs.p95).toBe(3000);
  });

  test('reads formatted times, and does not invent their zone', async () => {
    const rows = [
      '2015/10/29 12:00:00.123,100,a,200,OK,t,text,true',
      '2015/10/29 12:00:01.001,100,a,200,OK,t,text,true',
      '2015/10/29 12:00:01.023,100,a,200,OK,t,text,true',
    ];
    const { summary, manifest } = await read([JTL_HEADER, ...rows].join('\n'));
    expect(summary.spanMs).toBe(1000);
    expect(manifest.startedAt).toBeNull();
  });

  test.each([
    ['1.64797E+12,10', /line 2.*spreadsheet/],
    ['10/29/2015 12:00,10', /spreadsheet/],
    ['1 Feb 2015 12:00:00,10', /a date such as/],
    [`${START_MS},1.300`, /thousands/],
    [`${START_MS},-5`, /elapsed/],
    [`${START_MS},`, /elapsed is empty/],
    [`${START_MS},10,extra`, /9 columns/],
  ])('refuses a row that starts %s', async (start, message) => {
    await expect(read(`${JTL_HEADER}\n${start},a,200,OK,t,text,true\n`)).rejects.toThrow(message);
  });

  test('a date with the year last is read unless its order matters', async () => {
    const on = (...times) => [JTL_HEADER, ...times.map((time) => `${time},0,a,200,OK,t,text,true`)].join('\n');
    expect((await summaryOf(on('01/02/15 12:00:00', '01/02/15 12:00:05'))).spanMs).toBe(5000);
    expect((await summaryOf(on('24.02.2015 23:59:59', '25.02.2015 00:00:01'))).spanMs).toBe(2000);
    await expect(read(on('01/02/15 23:59:59', '02/02/15 00:00:01'))).rejects.toThrow(/day or the month first/);
  });

  test('no row is lost silently: neither two run together, nor a damaged first one', async () => {
    await expect(read(`${JTL_HEADER}\n${jtlRow()}${jtlRow()}\n`)).rejects.toThrow(/line 2.*15 columns/);
    await expect(read(`${jtlRow().replace(/^\d+/, 'n/a')}\n${jtlRow()}\n`)).rejects.toThrow(/line 1/);
  });

  test("a transaction's pauses are part of its span, in a file that quotes every field", async () => {
    const rows = [
      `${JTL_HEADER},IdleTime`,
      `${jtlRow({ at: 5000 })},0`,
      `${jtlRow({ label: 'all', message: inTransaction(1) })},"5000"`,
    ];
    expect(counts(await summaryOf(rows.join('\n')))).toEqual({ buy: 1 });
  });

  test('a short row is an error in the middle, and a cut at the end', async () => {
    const cut = `${JTL_HEADER}\n${jtlRow()}\n${START_MS},10,bu`;
    expect(await read(cut)).toMatchObject({ verdict: 'inconclusive', summary: { requests: 1 } });
    await expect(read(`${cut}\n${jtlRow()}\n`)).rejects.toThrow(/line 3/);
  });

  test('gzip that stops short is inconclusive', async () => {
    const packed = gzipSync(jtl(steady(20_000, {}, 100_000)));
    const { verdict, summary } = await read(packed.subarray(0, packed.length - 2000));
    expect(verdict).toBe('inconclusive');
    expect(summary.requests).toBeGreaterThan(10_000);
  });

  test('a label or message over several lines, or in Chinese, is one sample with its text', async () => {
    const label = '秒杀, "下单"\n第二行';
    expect(counts(await summaryOf(jtl([{ label, message: 'a\nb,c' }])))).toEqual({ [label]: 1 });
  });

  test('two spellings of one accent are one step', async () => {
    expect(counts(await summaryOf(jtl([{ label: 'caf\u00e9' }, { label: 'cafe\u0301' }])))).toEqual({ 'caf\u00e9': 2 });
  });

  test('a redirect of 903 ms with children of 403 and 487 ms is one sample', async () => {
    const summary = await summaryOf(
      jtl([
        { label: 'login', elapsed: 903 },
        { label: 'home', thread: 'T 1-2', code: 500 },
        { label: 'login-0', elapsed: 403, code: 302 },
        { label: 'login-1', at: 416, elapsed: 487 },
      ]),
    );
    expect(counts(summary)).toEqual({ login: 1, home: 1 });
    expect(summary.latencyMs).toMatchObject({ p50: 903, max: 903 });
  });

  test('a sampler that is merely named like a child counts', async () => {
    const summary = await summaryOf(jtl([{ label: 'item' }, { label: 'item-1', at: 10 }]));
    expect(counts(summary)).toEqual({ item: 1, 'item-1': 1 });
  });

  test('a transaction counts only where its requests are absent', async () => {
    const transaction = (at, label) => ({ at, label, elapsed: 30, message: inTransaction(2) });
    const requests = (at) => [
      { at, label: 'a' },
      { at: at + 10, label: 'b', elapsed: 20 },
    ];
    const rows = [
      ...requests(0),
      transaction(0, 'after'),
      transaction(100, 'before'),
      ...requests(100),
      transaction(200, 'alone'),
      { at: 230, label: 'c' },
    ];
    expect(counts(await summaryOf(jtl(rows)))).toEqual({ a: 2, b: 2, alone: 1, c: 1 });
  });

  test('refuses rows that are batches of samples', async () => {
    await expect(read(`${JTL_HEADER},SampleCount\n${jtlRow()},100\n`)).rejects.toThrow(/100 samples/);
  });

  test('a header alone, or an empty part, is inconclusive', async () => {
    expect((await read(jtl([]))).verdict).toBe('inconclusive');
    expect((await merge(plain, jtl([]))).manifest.checks).toMatchObject([{ name: 'every part' }]);
  });
});

describe('JMeter XML', () => {
  const sample = (tag, lb, t, inner = '', rm = 'OK') =>
    `<${tag} ts="${START_MS}" t="${t}" lb="${lb}" s="true" rc="200" rm="${rm}" tn="T">${inner}</${tag}>`;
  const document = (body) => `<?xml version="1.0"?>\n<testResults version="1.2">\n${body}\n</testResults>`;
  const redirect = sample('httpSample', 'login', 903, sample('httpSample', 'x', 403) + sample('httpSample', 'y', 487));

  test('counts the requests of a transaction, and not the parts of a request', async () => {
    const body = '<responseData>&#x1b;&#0;</responseData><assertionResult><failure>false</failure></assertionResult>';
    const summary = await summaryOf(
      document(sample('sample', 'all', 913, redirect + sample('httpSample', 'a&amp;b', 10, body), inTransaction(2))),
    );
    expect(counts(summary)).toEqual({ login: 1, 'a&b': 1 });
    expect(summary.latencyMs.max).toBe(903);
  });

  test('cut short, it is read but inconclusive', async () => {
    const cut = document(redirect + redirect).slice(0, -40);
    expect(await read(cut)).toMatchObject({ verdict: 'inconclusive', summary: { requests: 1 } });
  });

  test('refuses deep nesting, and never expands entities', async () => {
    await expect(read(document('<a>'.repeat(200)))).rejects.toThrow(/nested past/);
    const withEntity = `<!DOCTYPE x [<!ENTITY e "text">]><testResults>${sample('sample', '&e;', 1)}</testResults>`;
    await expect(read(withEntity)).rejects.toThrow(/line 1.*entity/);
  });
});
