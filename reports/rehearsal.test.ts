import { expect, test } from 'vitest';
import { doubtOfCount } from './rehearsal.ts';

const held = { verdict: 'pass', findings: [] };
const slow = { verdict: 'fail', findings: [{ kind: 'objective', verdict: 'fail' }] };
const oversold = { verdict: 'fail', findings: [{ kind: 'audit', verdict: 'fail' }] };
const invalid = { verdict: 'inconclusive', findings: [{ kind: 'validity', verdict: 'inconclusive' }] };

test('a count is put in doubt when the run goes against the prediction', () => {
  expect(doubtOfCount(held, slow)).toMatch(/too low/);
  expect(doubtOfCount(slow, held)).toMatch(/too high/);
});

test('agreement, an oversell and a run that proves nothing say nothing against the model', () => {
  const doubts = [doubtOfCount(held, held), doubtOfCount(slow, slow), doubtOfCount(held, oversold)];
  expect([...doubts, doubtOfCount(slow, invalid)].filter(Boolean)).toEqual([]);
});
