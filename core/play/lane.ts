import { messageOf } from '../errors.ts';
import { journeyPicker } from '../random.ts';
import type { Sink, UserEnd } from '../sample.ts';
import { Arrivals } from '../schedule.ts';
import type { Playbook, Surroundings } from './playbook.ts';
import { compileScript, type ScriptJourney } from './script.ts';
import { compileJourney } from './steps.ts';
import { Timers } from './timers.ts';
import type { Transport } from './transport.ts';
import { User, type Venue } from './user.ts';

export interface LaneOptions {
  playbook: Playbook;
  scripts: ScriptJourney[];
  surroundings: Surroundings;
  transport: Transport;
  sink: Sink;
  /** This lane plays the users whose number leaves `lane` when divided by `lanes`. */
  lane: number;
  lanes: number;
}

const TOKEN_LIKE = /[\w+/=.~-]{24,}/g;
const MIN_SECRET_CHARS = 4;

/** A script's error may quote what it was handling. */
function withoutSecrets(message: string, { number, variables: own, surroundings }: User): string {
  const { env, variables, data } = surroundings;
  const row = data?.rows[number % data.rows.length] ?? [];
  const values = [...Object.values(env), ...Object.values(variables), ...(own?.values() ?? []), ...row];
  const secrets = values.filter((value) => typeof value === 'string').filter((text) => text.length >= MIN_SECRET_CHARS);
  return secrets.reduce((text, secret) => text.split(secret).join('***'), message).replace(TOKEN_LIKE, '***');
}

/**
 * The dispatch loop of both drivers. Each user starts when due, whatever became of the earlier ones.
 * Resolves when all have ended, with the first error that a journey threw, if any.
 */
export function playLane(options: LaneOptions): Promise<string | undefined> {
  const { playbook, scripts, surroundings, transport, sink, lane, lanes } = options;
  const { seed, traffic, client, urls } = playbook;
  const timers = new Timers(() => transport.now(), surroundings.zeroEpochMs);
  const venue: Venue = { seed, client, urls, surroundings, transport, timers, sink };
  const journeyOf = journeyPicker(seed, [...playbook.journeys.map(compileJourney), ...scripts.map(compileScript)]);
  const arrivals = new Arrivals(traffic, seed);

  return new Promise((resolve) => {
    let firstCrash: string | undefined;
    let playing = 0;
    let dueMs = 0;

    const startUser = (): void => {
      const user = new User(venue, arrivals.user, dueMs);
      const journey = journeyOf(user.number);
      const end: UserEnd = { user: user.number, journey: journey.name, dueMs, fate: 'crashed' };
      const finish = (): void => {
        sink.userEnd(end);
        if (--playing === 0 && dueMs === Infinity) resolve(firstCrash);
      };
      playing++;
      journey.play(user).then(
        () => {
          end.fate = user.fate;
          finish();
        },
        (error: unknown) => {
          firstCrash ??= `${journey.name}: ${withoutSecrets(messageOf(error), user)}`;
          finish();
        },
      );
      scheduleNext();
    };

    const scheduleNext = (): void => {
      do dueMs = arrivals.next();
      while (dueMs !== Infinity && arrivals.user % lanes !== lane);
      if (dueMs !== Infinity) timers.at(dueMs, startUser);
      else if (playing === 0) resolve(firstCrash);
    };

    scheduleNext();
  });
}
