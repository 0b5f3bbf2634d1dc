import { expect, test } from 'vitest';
import { consentRule } from './install.ts';

test.each([
  [{ isRoot: true }, 'go'],
  [{ ci: 'true' }, 'go'],
  [{ ci: '1', isTerminal: true }, 'go'],
  [{ isTerminal: true }, 'ask'],
  [{ ci: 'false', isTerminal: true }, 'ask'],
  [{ ci: '' }, 'stop'],
  [{}, 'stop'],
])('installing where %j: %s', (where, rule) => {
  expect(consentRule(where)).toBe(rule);
});
