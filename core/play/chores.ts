import type { Chore } from '../config/journeys.ts';
import { UsageError } from '../errors.ts';
import { Outcome } from '../sample.ts';
import type { Cue, Playbook, Surroundings } from './playbook.ts';
import { compileStep } from './steps.ts';
import { Timers } from './timers.ts';
import type { Transport } from './transport.ts';
import { User } from './user.ts';

/** Restocking may be slow, and is not what the SLO is about. */
export const CHORE_TIMEOUT_MS = 120_000;
/** Time for the generators to hear when to start. */
const START_DELAY_MS = 100;
/** Set-up that names a time of the run must be over before the run starts. */
const SCHEDULED_SETUP_MS = 500;

const CAUSES: Record<string, string> = {
  [Outcome.connectionError]: 'could not connect. Check that the target is up, and its URL and certificate',
  [Outcome.timeout]: 'got no answer in time',
  [Outcome.missingValue]: 'needs a value that no earlier answer held',
};

/** Sends set-up or teardown requests in order, to the first URL, and returns what they extracted. */
export async function playChores(
  kind: 'setup' | 'teardown',
  playbook: Playbook,
  surroundings: Surroundings,
  transport: Transport,
): Promise<Record<string, unknown>> {
  const { seed, urls } = playbook;
  const timers = new Timers(() => transport.now(), surroundings.zeroEpochMs);
  const client = { ...playbook.client, retries: 0 };
  const sink = { sample() {}, userEnd() {} };
  const user = new User({ seed, urls, client, surroundings, transport, timers, sink }, 0, 0);
  for (const [index, chore] of playbook[kind].entries()) await playChore(chore, `${kind}[${index}]`, user);
  return Object.fromEntries(user.variables ?? []);
}

async function playChore(chore: Chore, position: string, user: User): Promise<void> {
  const { prepare, extract } = compileStep(chore);
  const answer = await user.send(prepare(user));
  const request = `${position} (${chore.name ?? `${chore.method} ${chore.path.replace(/\?.*/, '')}`})`;
  if (answer.fate !== 'served') {
    const cause = CAUSES[answer.outcome] ?? `was answered with status ${answer.status}, which is not a served outcome`;
    throw new UsageError(`The request ${request} ${cause}.`);
  }
  extract(answer, user);
  const missing = Object.entries(chore.extract).find(([name]) => user.variables?.get(name) === undefined);
  if (missing) throw new UsageError(`The answer to ${request} has no ${missing[1]} to extract.`);
}

/** Runs set-up, and fixes the run's time zero. */
export async function setUp(
  playbook: Playbook,
  given: Pick<Surroundings, 'runId' | 'env' | 'data'>,
  transport: Transport,
): Promise<Cue> {
  const plannedZeroMs = Date.now() + (JSON.stringify(playbook.setup).includes('isoAt(') ? SCHEDULED_SETUP_MS : 0);
  const known = { stock: playbook.stock };
  const surroundings = { ...given, zeroEpochMs: plannedZeroMs, variables: known };
  const variables = { ...known, ...(await playChores('setup', playbook, surroundings, transport)) };
  return { runId: given.runId, zeroEpochMs: startTimeMs(plannedZeroMs), variables };
}

/** The planned time zero, or the earliest that can still be kept. */
export function startTimeMs(plannedEpochMs: number): number {
  return Math.max(plannedEpochMs, Date.now() + START_DELAY_MS);
}
