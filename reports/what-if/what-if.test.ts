import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { modelOf } from '../../capacity/model.ts';
import { plan } from '../../capacity/plan.ts';
import { simulate } from '../../capacity/simulate.ts';
import { parseConfig } from '../../core/config/parse.ts';
import { configFrom, configFromText } from '../../workflows/config.ts';
import { withWhatIf } from './attach.ts';
import { changesOf, withChanges } from './controls.ts';
import { editedFile, savedFile } from './save.ts';
import { shareableFile } from './shareable.ts';

const OWN_FILE = `
# Our spring sale
seed: 7
stock: 50
opensAt: 500ms
target: { url: "https://user:SECRET@shop.example", name: shop }
traffic: { stages: [{ rate: 100, duration: 1s }, { from: 900, to: 50.5, duration: 2.25s }] }
client: { connection: close, timeout: 1s, retries: 2, backoff: 0.7s }
setup: [{ method: POST, path: /SECRET, body: SECRET }]
slo: { p99: 250ms, served: 99.9% }
journeys:
  - name: buyer
    weight: 3
    steps:
      - { name: page.view, path: "/?key=SECRET", think: { min: 10ms, max: 30ms }, repeat: { times: 2 } }
      - name: buy
        path: /SECRET
        clicks: 2
        headers: { authorization: SECRET }
        json: { SECRET: SECRET }
        extract: { token: SECRET }
        claim: { buyer: SECRET }
        outcomes: { won: { status: 201 }, sold_out: { json: { SECRET: SECRET } }, busy: { status: 429, served: false } }
      - { name: pay, path: /, when: won, form: { card: SECRET }, poll: { while: pending, every: 50ms } }
system:
  app:
    serviceTime: { mean: { low: 20ms, high: 45ms }, distribution: lognormal, variation: 0.5 }
    maxThreads: 20 # as in production
    cpuPerRequest: { likely: 350us, source: measured }
    serverXml: /home/SECRET/server.xml
  redis: { opsPerRequest: 2, hotKeyShare: 7.3% }
  mysql: { lockHoldTime: 2ms }
  steps: { page.view: { serviceTime: 5ms }, likely: { dbTime: 1ms } }
planning: { maxUtilization: 57%, prices: { appServer: 30 } }
`;
const DEMAND_FILE = 'demand: { users: { low: 2000, high: 3000 }, within: 10s, stock: 40, burstShare: 29% }';
const configOf = (text) => parseConfig(text, 'stampede.yaml');

describe.each([OWN_FILE, DEMAND_FILE])('the file in a page', (text) => {
  const config = configOf(text);
  const saved = savedFile(shareableFile(config));

  test('holds no secret', () => expect(saved).not.toContain('SECRET'));

  test('is the same model as the original', () => {
    const copy = configOf(saved);
    expect(simulate(copy).summary).toEqual(simulate(config).summary);
    expect(copy.planning).toEqual(config.planning);
    expect(modelOf(copy)).toEqual(modelOf(config));
  });
});

test('every control changes a key that the file accepts, in its own unit', () => {
  const config = configOf(OWN_FILE);
  const { file, controls } = withWhatIf({ sections: [] }, config, plan(config)).whatIf;
  const values = Object.fromEntries(controls.map(({ key, start }) => [key, start + 1]));
  const changes = changesOf(controls, values);
  expect(Object.keys(changes)).toEqual(controls.map(({ key }) => key));
  expect(configOf(savedFile(withChanges(file, changes)))).toMatchObject({
    client: { timeoutMs: 1001, retries: 3 },
    system: { app: { maxThreads: { likely: 21 }, maxConnections: { likely: 8193 } } },
  });
});

describe("changes to the user's own file", () => {
  test('keep its comments and its other keys', () => {
    const edited = editedFile(OWN_FILE, { 'system.app.maxThreads': 400, 'planning.trafficFactor': 2 }, {});
    expect(edited).toContain('# Our spring sale');
    expect(edited).toContain('maxThreads: 400 # as in production');
    expect(parse(edited)).toMatchObject({ journeys: parse(OWN_FILE).journeys, planning: { trafficFactor: 2 } });
  });

  test.each([DEMAND_FILE, 'scenario: retry-storm\npeak: 200'])('spell out what %j left implied', (text) => {
    const config = configFromText(text, 'stampede.yaml');
    const sized = plan(config);
    const { file, controls } = withWhatIf({ sections: [] }, config, sized).whatIf;
    expect(plan(configFrom(file)).recommended).toEqual(sized.recommended);
    const changes = changesOf(controls, { 'client.timeout': 110 });
    const edited = configFromText(editedFile(text, changes, file), 'stampede.yaml');
    expect(simulate(edited).summary).toEqual(simulate(configFrom(withChanges(file, changes))).summary);
  });

  test('keep JSON as JSON', () => {
    expect(JSON.parse(editedFile('{"seed": 2}', { 'client.retries': 1 }, {}))).toEqual({
      seed: 2,
      client: { retries: 1 },
    });
  });

  test('are refused where they would reach other keys, or the file is something else', () => {
    const shared = 'client: { timeout: &t 1s }\nslo: { p99: *t }';
    expect(() => editedFile(shared, { 'client.timeout': '2ms' }, {})).toThrow(/anchor/);
    expect(() => editedFile('just words', {}, {})).toThrow(/not a stampede.yaml/);
  });
});
