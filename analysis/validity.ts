import type { Assessment, Manifest } from '../core/evidence.ts';
import { formatCount, formatMs, formatShare, plural } from '../core/format.ts';
import type { Summary } from '../core/summary.ts';
import type { Check } from '../core/verdict.ts';

const MAX_UNSENT_SHARE = 0.001;
/** Past this the target no longer sees the schedule that was asked for. */
const MAX_LATENESS_P99_MS = 200;

const MORE_GENERATOR = 'Add --generators, lower the rate, or give the generator a machine of its own.';

export interface GeneratorFigures {
  latenessMs: Assessment['latenessMs'];
  /** Requests that never left, for want of ports or descriptors. */
  starvedRequests: number;
}

function validity(name: string, holds: boolean, message: string): Check {
  return { kind: 'validity', name, verdict: holds ? 'pass' : 'inconclusive', message };
}

function checkLoadSent({ state, scenario }: Manifest, users: number): Check[] {
  const planned = scenario.plannedUsers;
  if (state === 'stopped') {
    const message = 'Errors persisted, so the run stopped early. Set target.stopOnErrors to false to play it all.';
    return [{ kind: 'objective', name: 'errors persisted', verdict: 'fail', message }];
  }
  const played = planned ? ` ${formatCount(users)} of ${plural(planned, 'planned user')} were played.` : '';
  if (state !== 'complete') return [validity('load sent', false, `The run was interrupted.${played}`)];
  if (!planned) return [];
  const unsent = (planned - users) / planned;
  if (unsent <= MAX_UNSENT_SHARE) return [validity('load sent', true, played.trim())];
  return [validity('load sent', false, `${formatShare(unsent)} of the load was never sent.${played}`)];
}

function checkGenerators({ generators, state }: Manifest, { latenessMs, starvedRequests }: GeneratorFigures): Check[] {
  if (!generators) return [];
  const checks: Check[] = [];
  const missing = generators.flatMap((generator, index) => (generator.finished ? [] : [index + 1]));
  if (missing.length > 0 && state === 'complete') {
    const message = `Generator ${missing.join(', ')} of ${generators.length} did not finish, so its samples are missing.`;
    checks.push(validity('generators finished', false, message));
  }
  if (starvedRequests > 0) {
    const message =
      `The generator ran out of ports or descriptors for ${plural(starvedRequests, 'request')}. ` +
      'Raise `ulimit -n`, widen net.ipv4.ip_local_port_range, or use pooled connections.';
    checks.push(validity('generator sockets', false, message));
  }
  if (latenessMs) {
    const late = `it sent ${formatMs(latenessMs.p99)} late at p99.`;
    const onTime = latenessMs.p99 <= MAX_LATENESS_P99_MS;
    const message = onTime
      ? `The generator kept to the schedule: ${late}`
      : `The generator was the limit: ${late} ${MORE_GENERATOR}`;
    const check = validity('generator on time', onTime, message);
    checks.push({ ...check, unit: 'ms', limit: MAX_LATENESS_P99_MS, value: latenessMs.p99 });
  }
  return checks;
}

export function checkValidity(manifest: Manifest, summary: Summary, generator: GeneratorFigures): Check[] {
  const { requests, users } = summary;
  const recorded = requests > 0 ? `${plural(requests, 'request')} recorded.` : 'There are no samples to judge.';
  return [
    validity('samples', requests > 0, recorded),
    ...checkLoadSent(manifest, users ?? 0),
    ...checkGenerators(manifest, generator),
  ];
}

/** A latency limit missed by less than the generator's own lateness cannot be blamed on the server. */
export function excuseLateness(check: Check, latenessMs: Assessment['latenessMs']): Check {
  const { verdict, unit, value, limit, name } = check;
  if (!latenessMs || verdict !== 'fail' || unit !== 'ms' || !value || limit === undefined) return check;
  const lateMs = name.startsWith('p50') ? latenessMs.p50 : latenessMs.p99;
  if (value - lateMs > limit) return check;
  const message = `${check.message} The generator's own lateness of ${formatMs(lateMs)} could explain that. ${MORE_GENERATOR}`;
  return { ...check, verdict: 'inconclusive', message };
}
