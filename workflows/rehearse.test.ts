import { expect, test } from 'vitest';
import { statedPeak } from './rehearse.ts';

test('the peak that was asked for is stated, unless the sizing missed it by more than sampling explains', () => {
  expect(statedPeak(4999.2, 5000)).toBe(5000);
  expect(statedPeak(4900, 5000)).toBe(4900);
});
