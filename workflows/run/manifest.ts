import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Config } from '../../core/config/file.ts';
import { type Manifest, RUN_FORMAT } from '../../core/evidence.ts';
import { plural } from '../../core/format.ts';
import { isSale } from '../../core/play/playbook.ts';
import { countUsers } from '../../core/schedule.ts';
import type { Check } from '../../core/verdict.ts';
import type { Load } from '../../runner/drivers/generator.ts';
import { thisMachine } from '../../runner/machine.ts';
import { newRunId } from '../../runner/run-directory.ts';
import { pathIn } from '../config.ts';

/** Headers and bodies stay out: they hold tokens, which change without changing the load. */
function fingerprintOf(config: Config, { playbook }: Pick<Load, 'playbook'>): string {
  const { traffic, client, journeys, stock } = playbook;
  const dropped = ['headers', 'body', 'form'];
  const text = JSON.stringify({ traffic, client, journeys, stock, faults: config.faults }, (key, value: unknown) =>
    dropped.includes(key) || key === 'json' ? undefined : value,
  );
  const script = config.script === undefined ? '' : readFileSync(pathIn(config, config.script));
  return createHash('sha256').update(text).update(script).digest('hex').slice(0, 16);
}

export function scenarioName({ scenario, filePath }: Config): string {
  return scenario ?? basename(filePath ?? 'custom load');
}

export function newManifest(config: Config, load: Omit<Load, 'env'>, driver: string, system?: string): Manifest {
  const { seed, traffic, journeys, urls, slo } = load.playbook;
  const plannedUsers = countUsers(traffic, seed);
  const unjudged = journeys.flatMap(({ steps }) => steps.filter((step) => !step.outcomes).map((step) => step.name));
  const rows = load.data?.rows.length ?? Infinity;
  const origins = urls.map((url) => new URL(url).origin).join(', ');
  return {
    format: RUN_FORMAT,
    id: newRunId(),
    startedAt: null,
    state: 'running',
    driver,
    scenario: {
      name: scenarioName(config),
      fingerprint: fingerprintOf(config, load),
      seed,
      traffic,
      plannedUsers,
      uncheckedSteps: [...new Set(unjudged)],
      isSale: isSale(journeys),
    },
    system: system ?? (config.target?.name ? `${config.target.name} at ${origins}` : origins),
    machine: thisMachine(),
    slo,
    unchecked:
      rows < plannedUsers
        ? [`The CSV has ${plural(rows, 'row')} for ${plural(plannedUsers, 'user')}, so users shared rows.`]
        : [],
  };
}

/** The error itself stays out of the run directory, since a script's may quote a secret. */
export function crashChecks(crashes: number): Check[] {
  if (crashes === 0) return [];
  const message = `${plural(crashes, 'journey')} threw an error, so their load was not sent.`;
  return [{ kind: 'validity', name: 'journeys ran', verdict: 'inconclusive', message }];
}
