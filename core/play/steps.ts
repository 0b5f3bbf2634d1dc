// Plays journeys that are written as data: the YAML ones, and the catalogue's.
import type { Chore, Journey, Step } from '../config/journeys.ts';
import { Outcome } from '../sample.ts';
import { type Answer, compileOutcomes, jsonPath } from './answer.ts';
import { compileRequest, TEMPLATED } from './request.ts';
import { compileText, MissingValue } from './template.ts';
import type { Call, User } from './user.ts';

/** A journey in the form that a lane plays, whether it came from data or from a script. */
export interface Playable {
  name: string;
  weight: number;
  play(user: User): Promise<void>;
}

const HEADER_PREFIX = 'header:';

function compileExtract(extract: Chore['extract']): (answer: Answer, user: User) => void {
  const readers = Object.entries(extract).map(([name, source]) => {
    const fromJson = jsonPath(source);
    const header = source.startsWith(HEADER_PREFIX) ? source.slice(HEADER_PREFIX.length).trim() : undefined;
    return { name, read: (answer: Answer) => (header ? answer.header(header) : fromJson(answer.json())) };
  });
  return (answer, user) => {
    for (const { name, read } of readers) (user.variables ??= new Map()).set(name, read(answer));
  };
}

export interface CompiledStep {
  prepare(user: User): Call;
  extract(answer: Answer, user: User): void;
}

export function compileStep(step: Chore & Partial<Pick<Step, 'poll' | 'claim'>>): CompiledStep {
  const { name = '', poll, claim, outcomes, extract } = step;
  const readsJson = Object.values(outcomes ?? {}).some((rule) => rule.json) || claim?.orderId !== undefined;
  const fillRequest = compileRequest(step, readsJson || Object.keys(extract).length > 0, TEMPLATED);
  const rule = compileOutcomes(outcomes);
  const fillItem = compileText(claim?.item ?? '');
  const fillBuyer = compileText(claim?.buyer ?? '');
  const readOrderId = claim?.orderId === undefined ? undefined : jsonPath(claim.orderId);
  return {
    extract: compileExtract(extract),
    prepare(user) {
      try {
        const filledClaim = claim && { item: fillItem(user), buyer: fillBuyer(user), readOrderId };
        return { name, request: fillRequest(user, user.url), rule, poll, claim: filledClaim };
      } catch (error) {
        if (error instanceof MissingValue) return { name, request: undefined, rule, poll, claim: undefined };
        throw error;
      }
    },
  };
}

/** The clicks of a double click go on as one user, who acts on the best news. */
async function sendClicks(user: User, call: Call, clicks: number): Promise<Answer> {
  const answers = await Promise.all(Array.from({ length: clicks }, () => user.send(call)));
  return answers.find((answer) => answer.outcome === Outcome.won) ?? answers[0]!;
}

export function compileJourney({ name, weight, steps }: Journey): Playable {
  const compiled = steps.map((step) => ({ step, ...compileStep(step) }));
  return {
    name,
    weight,
    async play(user) {
      let lastOutcome = '';
      for (const { step, prepare, extract } of compiled) {
        const { when, think, clicks, repeat } = step;
        if (when && !when.includes(lastOutcome)) continue;
        for (let times = repeat?.times ?? 1; times > 0; times--) {
          if (think) await user.think(think.minMs + (think.maxMs - think.minMs) * user.random());
          const answer = await (clicks === 1 ? user.send(prepare(user)) : sendClicks(user, prepare(user), clicks));
          if (user.fate !== 'served') return;
          extract(answer, user);
          lastOutcome = answer.outcome;
          if (repeat?.while && !repeat.while.includes(lastOutcome)) break;
        }
      }
    },
  };
}
