import { expect, test } from 'vitest';
import { peakPerSecond, scheduleDurationMs } from '../core/schedule.ts';
import { CATALOGUE } from '../scenarios/catalogue.ts';
import { configFrom, configFromText, loadConfig } from './config.ts';
import { checkTemplates } from './run/templates.ts';

const STEP = 'journeys:\n  - name: j\n    steps:\n      - name: s\n        path: /\n';

test.each([
  ['seed: 1\ntrafic: {}', 'f.yaml:2: trafic is not a known key. Did you mean traffic?'],
  ['traffic:\n  stages:\n    - { rate: -5, duration: 3s }', 'f.yaml:3: traffic.stages[0].rate cannot be negative'],
  [
    'traffic:\n  stages:\n    - rate: 5\n      duration: 3',
    'f.yaml:4: traffic.stages[0].duration 3 has no unit. Write it like 250ms',
  ],
  ['traffic:\n  stages:\n    - { from: 5, duration: 3s }', 'f.yaml:3: traffic.stages[0] needs either `rate`, or both'],
  ['slo: { served: 0.99 }', 'f.yaml:1: slo.served 0.99 has no unit. Write it like 99%'],
  ['client: { connection: keepalive }', 'must be one of pooled, close, keep-alive'],
  [`${STEP}        think: 5`, 'f.yaml:6: journeys[0].steps[0].think 5 has no unit'],
  [`${STEP}        headers: { id: {{user}} }`, 'f.yaml:6: Put quotes around a value that starts with {{'],
  ['slo: { p99: 1s }\nslo: { p99: 2s }', 'f.yaml:2: Map keys must be unique'],
  ['scenario: flashsale', 'Did you mean flash-sale?'],
  ['- 1', 'the file must be keys with values'],
])('%j is refused with its place and a remedy', (text, message) => {
  expect(() => configFromText(text, 'f.yaml')).toThrow(message);
});

test('durations and shares are read as people type them', () => {
  const { client, slo } = configFromText(
    '{"client": {"timeout": "1m30s", "backoff": "0.5 S"}, "slo": {"served": "99.9 %"}}',
    'f',
  );
  expect([client.timeoutMs, client.backoffMs, slo.servedShare]).toEqual([90_000, 500, 0.999]);
});

test.each(Object.keys(CATALOGUE))('%s scales by peak, stock and duration', async (name) => {
  const config = await loadConfig(name, { peak: 123, stock: 7, duration: '30s' });
  expect(peakPerSecond(config.traffic.stages)).toBeCloseTo(123);
  expect(scheduleDurationMs(config.traffic.stages)).toBeCloseTo(30_000);
  expect(config.stock).toBe(7);
  checkTemplates(config);
});

test('the flash sale opens as its burst begins, for app, mobile web and PC users at 7:1:2', () => {
  const { opensAtMs, traffic, journeys } = configFrom({ scenario: 'flash-sale', duration: '30s' });
  expect(opensAtMs).toBe(traffic.stages[0].durationMs);
  const weightOf = (device) =>
    journeys.filter(({ name }) => name.startsWith(device)).reduce((sum, { weight }) => sum + weight, 0);
  expect(['app', 'mobile web', 'PC'].map(weightOf)).toEqual([700, 100, 200]);
});

test.each([
  [{ path: '/{{usr}}' }, 'Did you mean {{user}}?'],
  [{ path: '/{{id}}', extract: { id: 'id' } }, 'Extract it in an earlier request'],
  [{ when: 'won' }, 'has when: won'],
  [{ headers: { 'Content-Length': 5 } }, 'which the driver writes'],
  [{ headers: { authorization: '{{data.t}}' }, claim: { buyer: '{{data.t}}' } }, 'Use an id, not a secret'],
])('the step %j is refused before anything is sent', (step, message) => {
  const config = configFrom({ journeys: [{ name: 'j', steps: [{ name: 's', path: '/', ...step }] }] });
  expect(() => checkTemplates(config)).toThrow(message);
});
