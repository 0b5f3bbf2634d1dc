import { describe, expect, test } from 'vitest';
import { counts, merge, read, summaryOf } from '../test/support/importing.ts';
import { jtl, k6Point, START_MS, steady } from '../test/support/results.ts';

describe('k6 raw output', () => {
  const tags = { name: 'buy', status: '409', expected_response: 'true' };
  const request = (at) => [k6Point('http_reqs', 1, tags, at), k6Point('http_req_duration', 10, tags, at)];

  test('a request ends at its time, includes connecting, and is served if k6 expected it', async () => {
    const lines = [...request(0), k6Point('http_req_blocked', 990, tags), ...request(1000)];
    expect(await summaryOf(lines.join('\r'))).toMatchObject({
      requests: 2,
      errors: 0,
      spanMs: 2000,
      latencyMs: { p50: 10, max: 1000 },
    });
  });

  test('300 of 1,000 arrivals dropped is no pass, however good the p95', async () => {
    const played = steady(700).flatMap(({ at }) => [...request(at), k6Point('iterations', 1)]);
    const { verdict, findings } = await read([...played, k6Point('dropped_iterations', 300)].join('\n'));
    expect(verdict).toBe('inconclusive');
    expect(findings[0].message).toMatch(/300 of 1,000/);
  });

  test('half a line is a cut at the end, and an error in the middle', async () => {
    const cut = [...request(0), request(5)[0].slice(0, 50)].join('\n');
    expect(await read(cut)).toMatchObject({ verdict: 'inconclusive', summary: { requests: 1 } });
    await expect(read(`${cut}\n${request(9).join('\n')}`)).rejects.toThrow(/line 3/);
  });

  test.each([1_700_000_000, START_MS, START_MS * 1000, `${START_MS}000000`, '2023-11-14T23:13:20+01:00'])(
    'CSV with the time %s',
    async (time) => {
      const rows = [
        `http_req_duration,${time},0.000000,0,buy,dial: i/o timeout`,
        `http_req_failed,${time},1.000000,0,buy,`,
      ];
      const { summary, manifest } = await read(
        ['metric_name,timestamp,metric_value,status,name,error', ...rows].join('\n'),
      );
      expect(summary).toMatchObject({
        requests: 1,
        errors: 1,
        latencyMs: { p95: null },
        outcomes: { timeout: { count: 1 } },
      });
      expect(manifest.startedAt).toBe(new Date(START_MS).toISOString());
    },
  );
});

describe('k6 summaries', () => {
  const duration = { avg: 40, med: 30, max: 900, 'p(90)': 80, 'p(95)': 90 };
  const exported = (more = {}) => ({
    metrics: {
      http_reqs: { count: 400, rate: 40 },
      http_req_failed: { passes: 0, fails: 400, value: 0 },
      http_req_duration: duration,
      ...more,
    },
  });
  const handled = (more) => ({
    metrics: Object.fromEntries(
      Object.entries(exported(more).metrics).map(([name, { thresholds, ...values }]) => [name, { values, thresholds }]),
    ),
  });
  const versioned = {
    version: '1.0.0',
    config: { duration: 10 },
    results: {
      metrics: [
        { name: 'http_reqs', type: 'counter', values: { count: 400 } },
        { name: 'http_req_failed', type: 'rate', values: { matches: 0, total: 400, rate: 0 } },
        { name: 'http_req_duration', type: 'trend', values: { avg: 40, med: 30, max: 900, p90: 80, p95: 90 } },
      ],
    },
  };

  test.each([exported(), handled(), versioned])(
    'passes 0 and fails 400 is no errors, and p99 is unknown (%#)',
    async (file) => {
      const { verdict, summary } = await read(file);
      expect(summary).toMatchObject({ requests: 400, errors: 0, servedShare: 1, requestsPerSecond: 40 });
      expect(summary.latencyMs).toMatchObject({ p50: 30, p95: 90, p99: null });
      expect(verdict).toBe('pass');
    },
  );

  test.each([
    [exported, true, 'fail'],
    [exported, false, 'pass'],
    [handled, { ok: true }, 'pass'],
    [handled, { ok: false }, 'fail'],
  ])('a threshold result %#: %2$j', async (format, result, verdict) => {
    const file = format({ http_req_duration: { ...duration, thresholds: { 'p(95)<5000': result } } });
    expect((await read(file)).verdict).toBe(verdict);
  });

  test('a green threshold with no samples is inconclusive, for the run or for one tag', async () => {
    const empty = { avg: 0, med: 0, max: 0, 'p(95)': 0, thresholds: { 'p(95)<500': false } };
    expect(await read({ metrics: { http_req_duration: empty } })).toMatchObject({
      verdict: 'inconclusive',
      summary: { latencyMs: { p95: null } },
    });
    expect((await read(exported({ 'http_req_duration{name:byu}': empty }))).verdict).toBe('inconclusive');
  });

  test('dropped iterations are no pass', async () => {
    expect((await read(exported({ iterations: { count: 700 }, dropped_iterations: { count: 300 } }))).verdict).toBe(
      'inconclusive',
    );
  });

  test('latency is that of served requests, and errors that are not stated are unknown', async () => {
    const mixed = {
      http_req_failed: { passes: 300, fails: 100 },
      'http_req_duration{expected_response:true}': { med: 700, max: 900 },
    };
    expect(await summaryOf(exported(mixed))).toMatchObject({ errors: 300, latencyMs: { p50: 700, p95: null } });
    expect(await summaryOf(exported({ http_req_failed: undefined }))).toMatchObject({
      errors: null,
      servedShare: null,
    });
  });

  test('are never merged', async () => {
    await expect(merge(exported(), exported())).rejects.toThrow(/cannot be merged/);
    await expect(merge(jtl([{}]), exported())).rejects.toThrow(/cannot be merged/);
  });
});

describe('Locust', () => {
  const header = 'Type,Name,Request Count,Failure Count,Median Response Time,Max Response Time,Requests/s,95%,99%';
  const stats = (total) =>
    [header, 'GET,/cart,60,0,5,50,6,9,N/A', 'POST,/cart,40,2,7,2160,4,30,2200', total, ''].join('\n');

  test('takes the Aggregated row as the total, and cuts percentiles to the maximum', async () => {
    const { summary, verdict } = await read(stats(',Aggregated,100,2,6,2160,10,20,2200'));
    expect(summary).toMatchObject({ requests: 100, errors: 2, latencyMs: { p50: 6, p90: null, p99: 2160 } });
    expect(counts(summary)).toEqual({ 'GET /cart': 60, 'POST /cart': 40 });
    expect(verdict).toBe('pass');
  });

  test.each([
    [',Aggregated,100,50,6,2160,10,20,2200', /contradicts.*50 failures.*2/],
    ['', /Aggregated row is missing/],
  ])('is inconclusive with the total %j', async (total, message) => {
    const { verdict, findings } = await read(stats(total));
    expect(verdict).toBe('inconclusive');
    expect(findings[0].message).toMatch(message);
  });

  test('a history gives its last totals', async () => {
    const rows = [
      '1700000000,,Aggregated,0,N/A,0,0',
      '1700000005,,Aggregated,3,8,20,0',
      '1700000010,,Aggregated,99,9,50,1',
    ];
    const summary = await summaryOf(
      ['Timestamp,Type,Name,Requests/s,95%,Total Request Count,Total Failure Count', ...rows].join('\n'),
    );
    expect(summary).toMatchObject({ requests: 50, errors: 1, requestsPerSecond: 5, latencyMs: { p95: 9 } });
  });
});

test.each([
  ['', /empty/],
  ['hello\nworld\n', /not a JMeter JTL/],
  ['{"name":"x"}', /not a k6 summary/],
  ['{"metrics":{"a', /not valid JSON/],
  [Buffer.from(jtl([{}]), 'utf16le'), /UTF-8/],
  [Buffer.from(jtl([{ label: 'café' }]), 'latin1'), /line 2.*UTF-8/],
  ['Method,Name,Error,Occurrences\n', /_stats\.csv/],
])('names what is wrong with a file that is not results (%#)', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
