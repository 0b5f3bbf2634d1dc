import { expect, test } from 'vitest';
import { EarlyStop } from './early-stop.ts';

/** Each second brings 100 requests, of which `errorsAt` fail. */
function stopsAtSecond(errorsAt) {
  const earlyStop = new EarlyStop();
  const totals = { requests: 0, errors: 0 };
  for (let second = 1; second <= 60; second++) {
    totals.requests += 100;
    totals.errors += errorsAt(second);
    if (earlyStop.shouldStop(totals, second * 1000)) return second;
  }
  return undefined;
}

test.each([
  ['a target that never answers', () => 100, 6],
  ['a target that dies', (second) => (second >= 10 ? 100 : 0), 25],
  ['an outage of 10 s', (second) => (second >= 10 && second < 20 ? 100 : 0), undefined],
  ['a target that sheds half its load', () => 50, undefined],
])('%s', (_, errorsAt, second) => expect(stopsAtSecond(errorsAt)).toBe(second));
