import type { DrillPromise } from '../core/config/faults.ts';
import type { Assessment, Evidence, Ledger, RunEvent } from '../core/evidence.ts';
import { formatCount, formatMs, plural } from '../core/format.ts';
import { type Check, judge, type Judgement, type Verdict } from '../core/verdict.ts';
import { unitsOf } from './audit/ledger.ts';

const MAX_TRIP_MS = 2000;

/** One drill on one strategy. */
export interface DrillResult {
  name: string;
  description: string;
  strategy: string;
  verdict: Verdict;
  /** What failed, each in a word or two. */
  damage: string[];
  findings: Check[];
  recoveries: Assessment['recoveries'];
  users: number;
  orders: number;
  /** Above 1 where earlier plays proved nothing. */
  attempts: number;
  /** The command that plays it again. */
  replay: string;
  dir: string;
}

type Seen = Pick<Evidence, 'events'> & { ledgers: Ledger[]; fault: RunEvent };

function firstDuring({ events, fault }: Seen, kind: RunEvent['kind'], label: RegExp): RunEvent | undefined {
  const during = events.filter(({ timeMs }) => timeMs >= fault.timeMs && timeMs <= fault.untilMs!);
  return during.find((event) => event.kind === kind && label.test(event.label));
}

function alertArrives(seen: Seen, label: RegExp): [holds: boolean, message: string] {
  const alert = firstDuring(seen, 'alert', label);
  if (!alert) return [false, 'The alert was not raised during the first fault.'];
  return [true, `The ${alert.label} came after ${formatMs(alert.timeMs - seen.fault.timeMs)}.`];
}

const PROMISES: Record<DrillPromise, (seen: Seen) => [holds: boolean, message: string]> = {
  'switch trips'(seen) {
    const trip = firstDuring(seen, 'switch', /redis/i);
    if (!trip) return [false, 'The sale switch did not trip while Redis was failing.'];
    const tripMs = trip.timeMs - seen.fault.timeMs;
    const reopened = trip.untilMs === undefined ? 'never reopened' : `reopened at ${formatMs(trip.untilMs)}`;
    const message = `The sale switch tripped after ${formatMs(tripMs)}, of ${formatMs(MAX_TRIP_MS)} allowed, and ${reopened}.`;
    return [tripMs <= MAX_TRIP_MS && trip.untilMs !== undefined, message];
  },
  'wins go on'({ ledgers, fault }) {
    const rows = ledgers.flatMap((ledger) => ledger.rows);
    const wins = rows.filter(({ committedMs }) => committedMs! > fault.timeMs && committedMs! < fault.untilMs!).length;
    return [wins > 0, `${plural(wins, 'win')} committed during the first fault.`];
  },
  'backlog alert': (seen) => alertArrives(seen, /backlog/i),
  'replica alert': (seen) => alertArrives(seen, /replica/i),
};

/** A drill's sale that never closes has more buyers than units, and they ask until they are answered. */
function checkAllSold({ stock, rows }: Ledger): Check {
  const left = stock - unitsOf(rows);
  const message =
    left > 0
      ? `Stranded stock: ${formatCount(left)} of ${plural(stock, 'unit')} stayed unsold after the faults healed.`
      : `All ${plural(stock, 'unit')} were sold.`;
  return { kind: 'audit', name: 'all stock sold', verdict: left > 0 ? 'fail' : 'pass', message };
}

/** What a drill checks beyond any run's audit. A run that was cut short proves neither way. */
export function drillChecks({ manifest, events, ledgers }: Evidence, promises: DrillPromise[]): Check[] {
  const isWhole = manifest.state === 'complete' && (manifest.generators ?? []).every(({ finished }) => finished);
  if (!isWhole || !ledgers) return [];
  const fault = events.find(({ kind }) => kind === 'fault');
  const kept = (fault ? promises : []).map((name): Check => {
    const [holds, message] = PROMISES[name]({ events, ledgers, fault: fault as RunEvent });
    return { kind: 'objective', name, verdict: holds ? 'pass' : 'fail', message };
  });
  return [...ledgers.filter(({ closesMs }) => closesMs === null).map(checkAllSold), ...kept];
}

/**
 * A drill is about what was sold, which a late generator does not change. But a machine that starves the generator
 * starves the service too, so a promise that was missed there proves nothing.
 */
export function judgeDrill({ checks, unchecked }: Judgement): Judgement {
  const punctuality = checks.find(({ name }) => name === 'generator on time');
  const excuse = (check: Check): Check =>
    punctuality?.verdict !== 'pass' && check.verdict === 'fail' && check.name in PROMISES
      ? { ...check, verdict: 'inconclusive', message: `${check.message} The machine was overloaded: lower --jobs.` }
      : check;
  return judge(checks.filter((check) => check !== punctuality).map(excuse), unchecked);
}

/** A failed drill in a word or two, for a table of strategies. */
export function damageOf({ findings }: Pick<Assessment, 'findings'>): string[] {
  const words = findings
    .filter(({ verdict }) => verdict === 'fail')
    .map(({ kind, name, message }) => {
      if (message.startsWith('Oversold')) return 'oversold';
      if (message.startsWith('Stranded')) return 'stranded stock';
      if (name === 'sold out is true') return 'winner told sold out';
      return kind === 'objective' && name.startsWith('served') ? 'users unserved' : `broke "${name}"`;
    });
  return [...new Set(words)];
}
