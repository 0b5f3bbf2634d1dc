// Ranges in, odds out. Each range is a triangular distribution, and the bounds judge each sampled case.
import type { Config } from '../core/config/file.ts';
import { draw } from '../core/random.ts';
import { type Chooser, type Input, isRange, questionAbout } from './inputs.ts';
import { type Model, modelOf } from './model.ts';
import { hasBranches, type Peak, peakOf, visitsOf } from './peak.ts';
import { busyServers, usesOf } from './resources.ts';

const SAMPLES = { most: 1000, fewest: 50, stagesInAll: 2_000_000 };
const BISECTIONS = 12;
const QUESTIONS = 3;

export interface Case {
  model: Model;
  peak: Peak;
}

export interface Question {
  key: string;
  question: string;
  /** The count with this input at its kind end and at its harsh end, and the others as likely. */
  appServers: [kind: number, harsh: number];
}

const TIERS = ['app', 'redis', 'mysql'] as const;
type Tier = (typeof TIERS)[number];

function tierOf({ key }: Input): Tier {
  if (/^system\.(redis|cache)\.|\.opsPerRequest$/.test(key)) return 'redis';
  return /^system\.mysql\.|stock$/.test(key) ? 'mysql' : 'app';
}

/** How hard a case presses on a tier. Only the order matters. */
function pressure({ model, peak }: Case, tier: Tier): number {
  if (tier === 'app') return busyServers(model, peak);
  const uses = usesOf(model, peak, { appServers: 1, redisNodes: 1 });
  const ofTier = uses.filter(({ resource }) => resource.startsWith(tier) && resource !== 'mysql.connections');
  return ofTier.reduce((sum, { utilization }) => sum + utilization, 0);
}

/** From -1 at the kind end, through 0 at the likely value, to 1 at the harsh end. */
function valueAt({ low, likely, high, harshEnd }: Input, position: number): number {
  const end = position > 0 === (harshEnd === 'high') ? high : low;
  const value = likely + Math.abs(position) * (end - likely);
  return Number.isInteger(position) ? value : Math.min(high, Math.max(low, Number(value.toPrecision(3))));
}

function triangular({ low, likely, high }: Input, uniform: number): number {
  const width = high - low;
  return uniform * width < likely - low
    ? low + Math.sqrt(uniform * width * (likely - low))
    : high - Math.sqrt((1 - uniform) * width * (high - likely));
}

export class Ranges {
  readonly likely: Case;
  readonly samples: Case[];
  private readonly ranged: Input[];
  private readonly caseOf: (choose: Chooser) => Case;

  constructor(private readonly config: Config) {
    const model = modelOf(config);
    // Counting the steps of branching journeys takes a run, so every case shares the likely one's.
    const visits = hasBranches(model) ? visitsOf(model) : undefined;
    this.caseOf = (choose) => {
      const chosen = modelOf(config, choose);
      return { model: chosen, peak: peakOf(chosen, visits) };
    };
    this.likely = { model, peak: peakOf(model, visits) };
    this.ranged = model.inputs.filter(isRange);
    const affordable = Math.max(SAMPLES.fewest, Math.floor(SAMPLES.stagesInAll / model.traffic.stages.length));
    const streams = new Map(this.ranged.map(({ key }, index) => [key, index]));
    this.samples = Array.from(
      { length: this.ranged.length > 0 ? Math.min(SAMPLES.most, affordable) : 0 },
      (_, sample) => this.caseOf((input) => triangular(input, draw(config.seed, sample, streams.get(input.key) ?? 0))),
    );
  }

  /** Every range at its kind end (-1) or at its harsh end (1). */
  extreme(position: -1 | 1): Case {
    return this.caseOf((input) => valueAt(input, position));
  }

  /**
   * The case to size for. Each tier's inputs move together toward their harsh ends,
   * until the tier is pressed as hard as in all but the worst of the samples.
   */
  cautious(): Chooser {
    const { confidence } = this.config.planning;
    const positions = { app: 0, redis: 0, mysql: 0 };
    const choose: Chooser = (input) => valueAt(input, positions[tierOf(input)]);
    for (const tier of this.samples.length > 0 ? TIERS : []) {
      const pressures = this.samples.map((sample) => pressure(sample, tier)).sort((a, b) => a - b);
      const target = confidence < 1 ? pressures[Math.floor(confidence * pressures.length)]! : Infinity;
      let [milder, harsher] = [confidence < 0.5 ? -1 : 0, 1];
      for (let round = 0; round < BISECTIONS; round++) {
        positions[tier] = (milder + harsher) / 2;
        if (pressure(this.caseOf(choose), tier) <= target) milder = positions[tier];
        else harsher = positions[tier];
      }
      positions[tier] = harsher;
    }
    return choose;
  }

  /** The inputs whose ranges move the answer most. Stores break ties. */
  questions(serversFor: (each: Case) => number): Question[] {
    const swings = this.ranged.map((input) => {
      const [kind, harsh] = [-1, 1].map((end) =>
        this.caseOf((other) => valueAt(other, other.key === input.key ? end : 0)),
      ) as [Case, Case];
      const swing = (tier: Tier): number =>
        Math.abs(pressure(harsh, tier) - pressure(kind, tier)) / (pressure(this.likely, tier) || 1);
      const appServers: Question['appServers'] = [serversFor(kind), serversFor(harsh)];
      const question = { key: input.key, question: questionAbout(input), appServers };
      return {
        question,
        servers: Math.abs(appServers[1] - appServers[0]),
        rest: TIERS.reduce((sum, tier) => sum + swing(tier), 0),
      };
    });
    return swings
      .filter(({ servers, rest }) => servers + rest > 0)
      .sort((a, b) => b.servers - a.servers || b.rest - a.rest)
      .slice(0, QUESTIONS)
      .map(({ question }) => question);
  }
}
