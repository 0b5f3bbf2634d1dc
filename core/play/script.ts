// Plays journeys that are written in TypeScript.
import { type Answer, compileOutcomes, jsonPath, type OutcomeRule } from './answer.ts';
import { compileRequest, LITERAL } from './request.ts';
import type { Playable } from './steps.ts';
import type { Call, User } from './user.ts';

export interface ScriptStep {
  /** Figures are grouped by it, so keep ids out of it. */
  name: string;
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE' | 'HEAD' | 'OPTIONS';
  path: string;
  headers?: Record<string, string>;
  body?: string;
  json?: unknown;
  form?: Record<string, string>;
  outcomes?: Record<string, OutcomeRule>;
  /** Asks again until another outcome comes, timed as one step. */
  poll?: { while: string[]; everyMs: number; forMs: number };
  /** Marks an attempt to buy, for the audit. `orderId` is a JSON path into the answer. */
  claim?: { buyer: string; item?: string; orderId?: string };
}

/** All that a journey sees, the same on both drivers. */
export interface ScriptUser {
  /** Counts arrivals from 0. */
  readonly number: number;
  /** Differs in each run. */
  readonly runId: string;
  /** This user's row of the CSV. */
  readonly data: Record<string, string>;
  /** The variables that the journey lists in `env`. */
  readonly env: Record<string, string | undefined>;
  /** What the set-up requests extracted. */
  readonly variables: Record<string, unknown>;
  /** A step that is not served ends the journey, by throwing. */
  send(step: ScriptStep): Promise<Pick<Answer, 'outcome' | 'status' | 'text' | 'json' | 'header'>>;
  think(ms: number): Promise<void>;
  /** Seeded for this user, between 0 and 1. */
  random(): number;
}

export interface ScriptJourney {
  name: string;
  weight?: number;
  /** The environment variables that it needs. No others reach it. */
  env?: string[];
  play(user: ScriptUser): Promise<void>;
}

/** A script may loop for ever, and a run must stop by itself. */
const MAX_JOURNEY_MS = 30 * 60_000;
const NOT_SERVED = new Error('The step was not served');

function callOf(step: ScriptStep, user: User): Call {
  const { name, method = 'GET', path, headers = {}, poll, claim } = step;
  if (!name || !path?.startsWith('/')) throw new Error('A step needs a name, and a path that starts with /');
  const parts = { ...step, method, headers } as Parameters<typeof compileRequest>[0];
  const readOrderId = claim?.orderId === undefined ? undefined : jsonPath(claim.orderId);
  return {
    name,
    request: compileRequest(parts, true, LITERAL)(user, user.url),
    rule: compileOutcomes(step.outcomes),
    poll,
    claim: claim && { item: String(claim.item ?? ''), buyer: String(claim.buyer), readOrderId },
  };
}

async function playScript(journey: ScriptJourney, user: User): Promise<void> {
  const { runId, env, variables, data } = user.surroundings;
  const row = data?.rows[user.number % data.rows.length];
  const deadlineMs = user.readyMs + MAX_JOURNEY_MS;
  const sent = new Set<Promise<unknown>>();
  const checkDeadline = (): void => {
    if (user.readyMs > deadlineMs) throw new Error('The journey lasted longer than the limit of 30 minutes');
  };
  try {
    await journey.play({
      number: user.number,
      runId,
      env,
      variables,
      data: Object.fromEntries(data?.columns.map((column, index) => [column, row?.[index] ?? '']) ?? []),
      random: () => user.random(),
      async think(ms) {
        if (!(ms >= 0 && ms <= MAX_JOURNEY_MS)) throw new Error('think takes milliseconds, from 0 to 30 minutes');
        checkDeadline();
        await user.think(ms);
      },
      async send(step) {
        checkDeadline();
        const sending = user.send(callOf(step, user));
        sent.add(sending);
        const answer = await sending;
        sent.delete(sending);
        if (answer.fate !== 'served') throw NOT_SERVED;
        return answer;
      },
    });
  } catch (error) {
    if (error !== NOT_SERVED) throw error;
  } finally {
    // Steps that were sent together are all recorded, even when one of them ended the journey.
    await Promise.allSettled([...sent]);
  }
}

export function compileScript(journey: ScriptJourney): Playable {
  return { name: journey.name, weight: journey.weight ?? 1, play: (user) => playScript(journey, user) };
}
