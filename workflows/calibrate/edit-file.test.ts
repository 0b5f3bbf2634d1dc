import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { editSystem } from './edit-file.ts';

const time = { low: '9ms', likely: '10ms', high: '11ms', source: 'measured' };
const entries = [
  { path: ['app', 'serviceTime'], value: time, yieldsToFile: false },
  { path: ['app', 'maxThreads'], value: 200, yieldsToFile: true },
];
const head = '# Spring sale\n\nslo:   {p99: 250ms}     # agreed with sales\n\n# What we run\n';
const tail = "\n# Sizing\nplanning:\n    spares: 2\nscenario: 'smoke'\n# the end\n";
const system = 'system:\n  app:\n    # raised in May\n    maxThreads: 400\n    serviceTime: 100ms # a guess\n';

test('changes nothing outside the section, and keeps comments and limits inside it', () => {
  const { text, replaced } = editSystem(head + system + tail, entries);
  expect(text).toBe(head + system.replace('100ms', '{ low: 9ms, likely: 10ms, high: 11ms, source: measured }') + tail);
  expect(replaced).toEqual({ 'system.app.serviceTime': '100ms' });
  expect(editSystem(text, entries).text).toBe(text);
});

test.each([
  ['no section', head + tail],
  ['no last newline', 'seed: 2'],
  ['an empty section', `system:\n${tail}`],
  ['a flow section', `${head}system: { app: { cores: 2 } } # small\n${tail}`],
  ['a last section with comments after it', `${head}system:\n  app: {}\n  # inner\n\n# outer\n`],
  ['Windows line ends and a byte order mark', `\uFEFF${head}system:\n  redis: {}\n${tail}`.replaceAll('\n', '\r\n')],
  ['a byte order mark before the section', `\uFEFFsystem:\n  redis: {}\n${tail}`],
  ['document markers', `---\n${head}...\n`],
  ['an indented root', '  seed: 2\n  system:\n    redis: {}\n'],
  ['an alias to elsewhere', 'stock: &n 4\nsystem:\n  app:\n    cores: *n\n'],
  ['a flow root', '{ seed: 2 }'],
  ['nothing', ''],
])('writes into a file with %s', (_, before) => {
  const { text } = editSystem(before, entries);
  const old = parse(before) ?? {};
  expect(parse(text)).toEqual({
    ...old,
    system: { ...old.system, app: { ...old.system?.app, serviceTime: time, maxThreads: 200 } },
  });
  expect(text.match(/#[^\r\n]*/g)).toEqual(before.match(/#[^\r\n]*/g));
  if (before.includes('\r')) expect(text).not.toMatch(/[^\r]\n/);
});

test('JSON stays JSON', () => {
  const { text } = editSystem('{"seed": 2}', entries);
  expect(JSON.parse(text)).toEqual({ seed: 2, system: { app: { serviceTime: time, maxThreads: 200 } } });
});

test("replaces all of an earlier calibration, limits too, but none of the user's own figures", () => {
  const before = `system:
  app: { maxThreads: { likely: 50, source: configured, note: calibrate } }
  outcomes:
    won: { cpuPerRequest: { likely: 1ms, note: calibrate }, dbTime: { likely: 2ms, source: measured } }
`;
  const { text, replaced } = editSystem(before, entries);
  expect(parse(text).system.app.maxThreads).toBe(200);
  expect(parse(text).system.outcomes).toEqual({ won: { dbTime: { likely: '2ms', source: 'measured' } } });
  expect(Object.keys(replaced)).toEqual(['system.app.maxThreads', 'system.outcomes.won.cpuPerRequest']);
});

test('refuses to change a value that other sections share', () => {
  expect(() => editSystem('system:\n  app:\n    serviceTime: &t 1s\nslo: { p99: *t }\n', entries)).toThrow(/anchor/);
});
