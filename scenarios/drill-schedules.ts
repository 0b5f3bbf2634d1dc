import { FAULT_KINDS, type FaultInput, type FaultKind, NETWORK_FAULTS, splitKind } from '../core/config/faults.ts';
import { userRandom } from '../core/random.ts';
import { drillTimes } from './drill-load.ts';
import { AIMS, type Drill } from './drills.ts';

const FAULT_MS = { least: 200, most: 1200 };
const FAULT_COUNT = { least: 3, most: 5 };
const AIMED_SHARE = 0.7;
/** Faults on these can break an invariant most directly, so they are drawn three times as often. */
const CORE_PARTS = ['service', 'redis', 'database'];

interface Shape {
  redisMasters: 1 | 3;
  hotDatabase: boolean;
  orderShards: number;
  replica: boolean;
}

function fits(kind: FaultKind, { redisMasters, hotDatabase, replica }: Shape): boolean {
  const { part, action } = splitKind(kind);
  const isNetwork = NETWORK_FAULTS.some((network) => network === action);
  if (part === 'redis') return redisMasters === 1 || !isNetwork;
  // So little is sent to these that a brief network fault could meet nothing.
  if (part === 'replica') return replica && !isNetwork;
  if (part === 'hot-database') return hotDatabase && !isNetwork;
  return true;
}

/** A topology and a few overlapping faults, all from the seed. */
export function randomDrill(seed: number): Drill {
  const random = userRandom(seed, -1);
  const between = ({ least, most }: { least: number; most: number }): number =>
    least + Math.floor(random() * (most - least + 1));
  const pick = <T>(items: T[]): T => items[Math.floor(random() * items.length)] as T;

  const shape: Shape = {
    redisMasters: random() < 0.15 ? 3 : 1,
    hotDatabase: random() < 0.25,
    orderShards: random() < 0.15 ? 2 : 1,
    replica: random() < 0.15,
  };
  const kinds = FAULT_KINDS.filter((kind) => fits(kind, shape)).flatMap((kind) =>
    CORE_PARTS.includes(splitKind(kind).part) ? [kind, kind, kind] : [kind],
  );
  const { opensMs, closesMs } = drillTimes({ faultMs: FAULT_MS.most });
  const faults = Array.from({ length: between(FAULT_COUNT) }, (): FaultInput => {
    const at = random() < AIMED_SHARE ? pick(AIMS) : `${between({ least: opensMs, most: closesMs })}ms`;
    return { do: pick(kinds), at, for: `${between(FAULT_MS)}ms` };
  });
  return {
    name: `seed-${seed}`,
    description: faults.map((fault) => `${fault.do} at ${fault.at}`).join(', '),
    faultMs: FAULT_MS.most,
    faults,
    service: {
      topology: { ...shape, orderDatabase: true },
      // A low threshold makes the drill's load hot, so that a sale moves to the hot database among the faults.
      settings: { redisGate: { buckets: shape.redisMasters }, hotSpots: { perSecond: 50 } },
    },
  };
}
