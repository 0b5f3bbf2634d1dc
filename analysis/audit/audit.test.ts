import { expect, test } from 'vitest';
import { Audit } from './audit.ts';

const row = (orderId, buyer, more) => ({ orderId, buyer, quantity: 1, released: false, committedMs: 1500, ...more });
const ROWS = [row('1', 'ann'), row('2', 'bob')];
const TOLD = [
  ['ann', 'won', '1'],
  ['ann', 'won', '1'],
  ['bob', 'timeout'],
  ['cat', 'sold_out'],
];

function broken({ told = TOLD, rows = ROWS, hasWholeHistory = true, ...changes } = {}) {
  const orders = rows.map(({ orderId, buyer }) => ({ orderId, buyer }));
  const sold = rows.reduce((sum, { quantity, released }) => sum + (released ? 0 : quantity), 0);
  const audit = new Audit([
    {
      item: 's',
      stock: 2,
      sold,
      perBuyerLimit: 1,
      opensMs: 1000,
      closesMs: 9000,
      pauses: [],
      rows,
      orders,
      ...changes,
    },
  ]);
  for (const [buyer, outcome, orderId = ''] of told)
    audit.sample({ outcome, endMs: 1600, claim: { item: 's', buyer, orderId } });
  const { checks } = audit.finish({ hasWholeHistory });
  expect(checks).toHaveLength(6);
  return checks.filter(({ verdict }) => verdict === 'fail');
}

test.each([
  ['a clean sale', {}],
  ['a lost history', { told: [['cat', 'sold_out']], hasWholeHistory: false }],
  [
    'a hold that was released and sold again',
    { rows: [...ROWS, row('3', 'dan', { released: true })], told: [...TOLD, ['dan', 'won', '3']] },
  ],
  [
    'two units for one buyer, within the limit',
    {
      stock: 3,
      perBuyerLimit: 2,
      rows: [...ROWS, row('3', 'ann')],
      told: [...TOLD, ['ann', 'won', '3'], ['ann', 'sold_out']],
    },
  ],
  ['a commit after a pause has ended', { pauses: [{ fromMs: 1100, untilMs: 1400 }] }],
])('%s passes', (_, history) => expect(broken(history)).toEqual([]));

test.each([
  ['more orders than stock', { stock: 1 }, 'no oversell'],
  ['a quantity past the stock', { perBuyerLimit: 2, rows: [ROWS[0], row('2', 'bob', { quantity: 2 })] }, 'no oversell'],
  ['a sold count that differs', { sold: 1 }, 'no oversell'],
  ['two orders for a buyer', { stock: 3, rows: [...ROWS, row('3', 'ann')] }, 'one order a buyer'],
  ['two ids told to a buyer', { told: [...TOLD, ['ann', 'won', '9']] }, 'one order a buyer'],
  ['one id told to two buyers', { told: [...TOLD, ['bob', 'won', '1']] }, 'one order a buyer'],
  ['one id in two rows', { rows: [ROWS[0], row('1', 'bob')] }, 'one order a buyer'],
  ['a win with no row', { told: [...TOLD, ['dan', 'won', '7']] }, 'wins match orders'],
  ['a row whose only attempt was refused', { told: [TOLD[0], ['bob', 'busy']] }, 'wins match orders'],
  ['a row for a buyer told sold out', { told: [...TOLD, ['bob', 'sold_out']] }, 'sold out is true'],
  ['sold out with stock left', { stock: 3 }, 'sold out is true'],
  ['a commit before the opening', { opensMs: 2000 }, 'inside the window'],
  ['a commit after the close', { closesMs: 1200 }, 'inside the window'],
  ['a commit in a pause', { pauses: [{ fromMs: 1200, untilMs: null }] }, 'inside the window'],
  ['a booking with no order', { orders: [ROWS[0]] }, 'bookings become orders'],
  ['a booking ordered twice', { orders: [...ROWS, ROWS[0]] }, 'bookings become orders'],
  ['an order with no booking', { orders: [...ROWS, row('3', 'dan')] }, 'bookings become orders'],
])('%s breaks one invariant, with proof', (_, history, invariant) => {
  const failures = broken(history);
  expect(failures.map(({ name }) => name)).toEqual([invariant]);
  expect(failures[0].proof.length).toBeGreaterThan(0);
});

test('an oversell shows the orders that are past the stock', () => {
  const [{ proof }] = broken({ stock: 1, rows: [row('1', 'ann', { committedMs: 1700 }), ROWS[1]] });
  expect(proof).toEqual([
    'Oversold: 2 units of item s ordered, from a stock of 1.',
    'Past the stock: order 1 of buyer ann, committed at 1.700 s.',
  ]);
});
