import { expect, test } from 'vitest';
import { parseConfig } from './parse.ts';

const parse = (fault) => parseConfig(`faults:\n  - ${fault}`, 'f.yaml').faults[0];

test.each([
  ['2.5s', 'start', 2500],
  ['opening', 'opening', 0],
  ['Opening+200ms', 'opening', 200],
  ['close - 1s', 'close', -1000],
  ['last unit', 'last-unit', 0],
  ['last-unit + 50ms', 'last-unit', 50],
])('at: %s', (text, anchor, offsetMs) => {
  expect(parse(`{ do: redis.kill, at: ${text} }`).at).toEqual({ anchor, offsetMs });
});

test('a command is never its own name, since it may hold a secret', () => {
  expect(parse('{ run: "ssh -i key host stop", heal: true, at: 1s }')).toMatchObject({ name: 'command', heal: 'true' });
});

test.each([
  ['{ do: redis.kill, at: 5 }', /f.yaml:2: faults\[0\].at must be a time such as 5s/],
  ['{ do: redis.kill, at: last-unit - 1s }', /before the last unit/],
  ['{ do: redis.explode, at: 1s }', /must be one of .*redis.kill/],
  ['{ run: stop, at: 1s }', /needs a `heal` command/],
  ['{ do: redis.kill, run: stop, at: 1s }', /either `do`, or `run`/],
  ['{ do: redis.kill, heal: start, at: 1s }', /heals by itself/],
  ['{ do: redis.kill, delay: 1s, at: 1s }', /only with a delay fault/],
  ['{ do: redis.drop-reply, share: 0%, at: 1s }', /would drop nothing/],
])('%s is refused', (fault, message) => {
  expect(() => parse(fault)).toThrow(message);
});
