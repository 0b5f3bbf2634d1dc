import type { JourneyInput, StepInput } from '../core/config/journeys.ts';
import { buy, readPage, readProduct, readStatus, withAgent } from './sale.ts';

/** App, mobile web and PC users, at 7:1:2. The app has its pages built in. */
const DEVICES = [
  { name: 'app', weight: 7, agent: 'ShopApp/5.0 (Android 14)', landing: readProduct },
  { name: 'mobile web', weight: 1, agent: 'Mozilla/5.0 (iPhone; CPU iPhone OS 17_0) Mobile', landing: readPage },
  { name: 'PC', weight: 2, agent: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64)', landing: readPage },
];

const GLANCE = { min: '100ms', max: '700ms' };

/** Those who come early keep pressing the button until the sale opens. */
const pressBuy: StepInput = { ...buy(), think: GLANCE, repeat: { while: 'not_started', times: 1000 } };

const HABITS = [
  { name: 'browser', weight: 20, steps: [{ ...readStatus, think: GLANCE, repeat: { times: 2 } }] },
  { name: 'buyer', weight: 65, steps: [pressBuy] },
  { name: 'double clicker', weight: 15, steps: [{ ...pressBuy, clicks: 2 }] },
];

export const shoppers: JourneyInput[] = DEVICES.flatMap((device) =>
  HABITS.map((habit) => ({
    name: `${device.name} ${habit.name}`,
    weight: device.weight * habit.weight,
    steps: withAgent(device.agent, [device.landing, ...habit.steps]),
  })),
);

export const buyer: JourneyInput = { name: 'buyer', steps: [buy()] };
export const reader: JourneyInput = { name: 'reader', steps: [readProduct, readStatus] };

/** Refusing these is the service's job, so a refusal is counted apart, like the funnel's. */
const REFUSED = { turned_away: { status: [403, 429] } };

export const crawler: JourneyInput = {
  name: 'crawler',
  steps: withAgent('Scrapy/2.11 (+https://scrapy.org)', [
    { ...readProduct, name: 'crawl', outcomes: { ...readProduct.outcomes, ...REFUSED }, repeat: { times: 10 } },
  ]),
};

export const repeatClicker: JourneyInput = {
  name: 'repeat clicker',
  steps: [
    {
      ...buy(),
      name: 'repeat click',
      outcomes: { ...buy().outcomes, ...REFUSED },
      think: '20ms',
      repeat: { times: 20 },
    },
  ],
};
