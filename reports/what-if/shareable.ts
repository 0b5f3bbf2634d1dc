// Reports are forwarded, so a page carries only what the model reads. Everything is named here to be let in:
// no URL, path, header, body, command or credential has a way through.
import { unitOf } from '../../capacity/inputs.ts';
import type { Estimate } from '../../core/config/estimate.ts';
import type { Config, ConfigInput } from '../../core/config/file.ts';
import type { Step, StepInput } from '../../core/config/journeys.ts';
import type { Stage } from '../../core/schedule.ts';

/** They name files on the author's machine, whose figures the section already holds. */
const SETTINGS_FILE_KEYS = ['serverXml', 'spring', 'profiles', 'port'];

const duration = (ms: number): string => `${ms}ms`;
const percent = (share: number): string => `${Number((share * 100).toFixed(12))}%`;

function mapValues<From, To>(record: Record<string, From>, to: (value: From, key: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, to(value, key)]));
}

function writtenEstimate({ low, likely, high, source, note }: Estimate, key: string): unknown {
  const unit = unitOf(key);
  const write = unit === 'ms' ? duration : unit === 'share' ? percent : Number;
  if (low === high && source === 'configured' && !note) return write(likely);
  return { ...(low < high && { low: write(low), high: write(high) }), likely: write(likely), source, note };
}

/** A parsed section as users write it, with units. */
function written(section: unknown, key: string): unknown {
  if (typeof section !== 'object' || section === null) return section;
  if (typeof (section as Estimate).likely === 'number') return writtenEstimate(section as Estimate, key);
  return mapValues(section as Record<string, unknown>, (value, name) =>
    key === 'app' && SETTINGS_FILE_KEYS.includes(name) ? undefined : written(value, name === 'mean' ? key : name),
  );
}

function writtenStage({ fromPerSecond: from, toPerSecond: to, durationMs }: Stage): object {
  return { ...(from === to ? { rate: from } : { from, to }), duration: duration(durationMs) };
}

/** The shape of a step, without its request. The path and the statuses are placeholders that the file requires. */
function writtenStep({ name, think, when, clicks, repeat, poll, outcomes }: Step): StepInput {
  return {
    name,
    path: '/',
    think: think && { min: duration(think.minMs), max: duration(think.maxMs) },
    when,
    clicks: clicks > 1 ? clicks : undefined,
    repeat,
    poll: poll && { while: poll.while, every: duration(poll.everyMs), for: duration(poll.forMs) },
    outcomes: outcomes && mapValues(outcomes, ({ served }) => ({ status: 200, served })),
  };
}

/** A file that plans and simulates as the original does, and can send no load. */
export function shareableFile(config: Config): ConfigInput {
  const { seed, stock, opensAtMs, traffic, client, journeys, slo, system, demand, planning } = config;
  const file = {
    seed,
    stock,
    opensAt: opensAtMs ? duration(opensAtMs) : undefined,
    demand: written(demand, 'demand'),
    traffic: traffic && { arrivals: traffic.arrivals, stages: traffic.stages.map(writtenStage) },
    client: {
      connection: client.connection,
      timeout: duration(client.timeoutMs),
      retries: client.retries,
      backoff: duration(client.backoffMs),
    },
    slo: { ...mapValues(slo.latencyMs, (ms) => ms && duration(ms)), served: percent(slo.servedShare) },
    system: written(system, 'system'),
    planning: {
      ...(written(planning, 'planning') as object),
      maxUtilization: percent(planning.maxUtilization),
      confidence: percent(planning.confidence),
    },
    journeys: journeys?.map(({ name, weight, steps }) => ({ name, weight, steps: steps.map(writtenStep) })),
  };
  // Drops the keys that were left undefined.
  return JSON.parse(JSON.stringify(file)) as ConfigInput;
}
