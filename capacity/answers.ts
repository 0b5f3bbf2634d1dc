// The answers that a step can get, and what each costs. The simulator and the bounds share them.
import { type Fate, Outcome } from '../core/sample.ts';
import type { Cost, StepModel, SystemModel } from './model.ts';

export interface Answer {
  outcome: string;
  fate: Fate;
  status: number;
  cost: Cost;
}

export interface Answers {
  /** To a request that buys nothing while the sale is on. */
  usual: Answer;
  notStarted: Answer;
  soldOut: Answer;
  /** To a request that writes. */
  won: Answer;
  turnedAway: Answer;
}

const SALE_STATES: string[] = [Outcome.notStarted, Outcome.soldOut, Outcome.ended, Outcome.turnedAway];

export function answersOf(step: StepModel, system: SystemModel): Answers {
  const stepCost = { ...system.cost, ...system.stepCosts.get(step.name) };
  const answer = (outcome: string, status: number, fate: Fate = 'served', base = stepCost): Answer => {
    const cost = { ...base, ...system.outcomeCosts.get(outcome) };
    return { outcome, fate, status, cost: { ...cost, serviceMs: Math.max(cost.serviceMs, cost.cpuMs) } };
  };
  const passing = [...SALE_STATES, ...(step.poll?.while ?? [])];
  const usual = answer(step.outcomes.find((outcome) => !passing.includes(outcome)) ?? Outcome.ok, 200);
  const ifKnown = (outcome: string): Answer =>
    step.isPurchase || step.outcomes.includes(outcome) ? answer(outcome, 409) : usual;
  return {
    usual,
    notStarted: ifKnown(Outcome.notStarted),
    soldOut: ifKnown(Outcome.soldOut),
    won: step.isPurchase || step.outcomes.length === 0 ? answer(Outcome.won, 201) : usual,
    // The funnel refuses before any work but reading the request.
    turnedAway: answer(Outcome.turnedAway, 409, 'apart', { ...stepCost, serviceMs: 0, dbMs: 0, redisOps: 0 }),
  };
}
