import { plural } from '../../core/format.ts';
import type { Summary } from '../../core/summary.ts';
import type { Check, Judgement, Verdict } from '../../core/verdict.ts';
import type { Resource } from '../resources.ts';

/** Every count is of the scaled fleet. */
export interface Expected {
  minimum: number;
  recommended: number;
  spares: number;
  /** The plan's own minimum, times the share of its fleet that is played. */
  planMinimum: number;
}

export interface Outlook {
  verdict: Verdict;
  servedShare: number | null;
  p99Ms: number | null;
}

export interface FleetTrial {
  servers: number;
  predicted: Outlook;
  measured: Outlook & { reason: string | null };
}

export interface Verification extends Judgement {
  expected: Expected | null;
  bottleneck: Resource | null;
  /** The smallest fleet that passed, where one fewer failed. */
  realMinimum: number | null;
  trials: FleetTrial[];
  scaled: string[];
}

export function outlookOf({ verdict, summary }: { verdict: Verdict; summary: Summary }): Outlook {
  return { verdict, servedShare: summary.servedShare, p99Ms: summary.latencyMs.p99 };
}

function smallestPass(trials: FleetTrial[]): number {
  return Math.min(...trials.filter(({ measured }) => measured.verdict === 'pass').map(({ servers }) => servers));
}

export function realMinimumOf(trials: FleetTrial[]): number | null {
  const servers = smallestPass(trials);
  const below = trials.find((trial) => trial.servers === servers - 1);
  return servers === 1 || below?.measured.verdict === 'fail' ? servers : null;
}

/** The recommended fleet, then one fewer than the simulated minimum, then its neighbours until a pass meets a fail. */
export function nextFleet(trials: FleetTrial[], { minimum, recommended }: Expected): number | undefined {
  const last = trials.at(-1);
  if (!last) return recommended;
  if (last.measured.verdict === 'inconclusive' || smallestPass(trials) === Infinity) return undefined;
  if (realMinimumOf(trials) !== null) return undefined;
  if (trials.length === 1) return Math.max(1, minimum - 1);
  return last.servers + (last.measured.verdict === 'pass' ? -1 : 1);
}

export function checkFleets(trials: FleetTrial[], expected: Expected): Check[] {
  const { minimum, recommended, spares, planMinimum } = expected;
  const check = (name: string, holds: boolean, message: string): Check => ({
    kind: 'objective',
    name,
    verdict: holds ? 'pass' : 'fail',
    message,
  });
  const invalid = (name: string, message: string): Check => ({
    kind: 'validity',
    name,
    verdict: 'inconclusive',
    message,
  });
  const checks = trials
    .filter(({ measured }) => measured.verdict === 'inconclusive')
    .map(({ servers, measured }) => invalid('valid runs', `With ${plural(servers, 'server')}: ${measured.reason}`));
  if (Math.abs(minimum - planMinimum) > 1) {
    const message =
      `The stand-in needs ${minimum} in the simulator where the plan, scaled, needs ${Math.ceil(planMinimum)}. ` +
      'Something that it leaves out sets the count, so this run does not check it.';
    checks.push(invalid('a fair stand-in', message));
  }
  const [first] = trials;
  if (first && first.measured.verdict !== 'inconclusive') {
    const message = `The recommended ${plural(recommended, 'server')} ${first.measured.reason ? `missed the SLO. ${first.measured.reason}` : 'met the SLO.'}`;
    checks.push(check('the recommendation holds', first.measured.verdict === 'pass', message));
  }
  const real = realMinimumOf(trials);
  if (real === null) return checks;
  const withSparesDown = `The real minimum is ${real}, and with the spares down ${recommended - spares} are left.`;
  return [
    ...checks,
    check('it holds with the spares down', real <= recommended - spares, withSparesDown),
    check(
      'the minimum is within one server',
      Math.abs(real - minimum) <= 1,
      `The real minimum is ${plural(real, 'server')}, and the simulated one ${minimum}.`,
    ),
  ];
}
