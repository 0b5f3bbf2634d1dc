// Real files from public repositories, which are kept outside this one.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gate } from './gate.ts';
import { assessSource } from './import.ts';

const folder = join(process.env.STAMPEDE_TEST_DATA ?? '', 'results');

const ANSWERS = {
  'jmeter-official.csv': ['pass', { requests: 255, errors: 3, requestsPerSecond: expect.closeTo(4.2369, 4) }],
  'no-header.jtl': ['pass', { requests: 3, errors: 0, latencyMs: { p50: 1425, max: 2204 } }],
  'formatted-timestamp.csv': ['pass', { requests: 3, errors: 1, spanMs: 2001 }],
  'transactions-subsamples.csv': ['pass', { requests: 210, errors: 0 }],
  'transaction-only.jtl': ['pass', { requests: 2, errors: 1 }],
  'xml-ten.jtl': ['pass', { requests: 10, latencyMs: { p90: 9 } }],
  'xml-nested.jtl': ['pass', { requests: 10, steps: { Home: { requests: 6 }, Workgroup: { requests: 4 } } }],
  'xml-truncated.jtl': ['inconclusive', { requests: 498 }],
  'k6-raw-finance.ndjson': ['pass', { requests: 60 }],
  'k6-raw-taurus.csv': ['pass', { requests: 4, errors: 2 }],
  'k6-summary-export-all-failed.json': ['fail', { requests: 1, errors: 1, latencyMs: { p95: null } }],
  'k6-summary-handle-dropped.json': ['inconclusive', { requests: 293_073, errors: 0 }],
  'locust-bitcoin-api_stats.csv': [
    'pass',
    { requests: 2210, errors: 1607, latencyMs: { p999: expect.closeTo(2100), max: expect.closeTo(2160.3) } },
  ],
  'locust-bitcoin-api_stats_history.csv': ['pass', { requests: 2050, errors: 1496 }],
  'locust-jenkins_stats.csv': ['inconclusive', { requests: 71_464 }],
};

describe.skipIf(!process.env.STAMPEDE_TEST_DATA)('public result files', () => {
  test.each(Object.entries(ANSWERS))('%s', async (name, [verdict, summary]) => {
    expect(await assessSource(join(folder, name))).toMatchObject({ verdict, summary });
  });

  test('each has an answer here', () => {
    const files = readdirSync(folder).filter((name) => !/SOURCES|expected/.test(name));
    expect(files.sort()).toEqual(Object.keys(ANSWERS).sort());
  });

  test("each label agrees with JMeter's own dashboard", async () => {
    const expected = JSON.parse(readFileSync(join(folder, 'jmeter-official.expected.json'), 'utf8'));
    const { steps } = (await assessSource(join(folder, 'jmeter-official.csv'))).summary;
    expect(steps['JR-KO']).toMatchObject({
      requests: expected['JR-KO'].sampleCount,
      errors: expected['JR-KO'].errorCount,
    });
    const { sampleCount, medianResTime, maxResTime, meanResTime } = expected['JR-OK'];
    const latencyMs = { p50: medianResTime, max: maxResTime, mean: expect.closeTo(meanResTime) };
    expect(steps['JR-OK']).toMatchObject({ requests: sampleCount, latencyMs });
  });

  test('a file that is cut short cannot pass a gate', async () => {
    expect((await gate([join(folder, 'xml-truncated.jtl')])).verdict).toBe('inconclusive');
  });
});
