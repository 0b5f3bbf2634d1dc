import { expect, test } from 'vitest';
import { MAX_LABELS, redact, Steps } from './labels.ts';

test.each([
  ['https://ann:hunter2@shop.test/buy', 'https://shop.test/buy'],
  ['https://ann:p@ss/word@shop.test/buy', 'https://shop.test/buy'],
  ['GET /buy?token=abc&item=7#access_token=xyz', 'GET /buy?token=*&item=*#access_token=*'],
  ['/cart;jsessionid=1A2B', '/cart;jsessionid=*'],
  ['login?password=abc', 'login?password=*'],
  ['/reset/eyJhbGciOiJIUzI1NiJ9.eyJhIjoxfQ.c2ln', '/reset/*'],
  ['/hooks/9f8e7d6c5b4a39281706f5e4d3c2b1a0/send', '/hooks/*/send'],
  ['/orders/123e4567-e89b-12d3-a456-426614174000', '/orders/*'],
])('%s loses its secret', (label, name) => {
  expect(redact(label)).toBe(name);
});

test.each([
  'Is it open?',
  'a|b',
  '=1+1',
  '秒杀 / 下单',
  '</script><img src=x onerror=alert(1)>',
  'http://shop.test:8080/users/@ann',
  '/api/v2/getProductRecommendationsForUser',
  '/api/getProductRecommendationsV2',
])('%s stays as it is', (label) => {
  expect(redact(label)).toBe(label);
});

test('endless labels make a bounded number of steps', () => {
  const steps = new Steps();
  for (let id = 0; id < 30_000; id++) steps.of(`/items/${id}`);
  expect(steps.names.size).toBe(MAX_LABELS + 1);
  expect([steps.of('/items/0'), steps.of('/items/29999')]).toEqual(['/items/0', '(other)']);
});
