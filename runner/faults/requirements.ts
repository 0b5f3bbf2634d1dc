// What faults need of the stack, known before anything is started.
import {
  type BuiltInFault,
  type Fault,
  NETWORK_FAULTS,
  splitKind,
  STORE_ROLES,
  type StoreRole,
} from '../../core/config/faults.ts';
import type { Topology } from '../../core/config/service.ts';
import { UsageError } from '../../core/errors.ts';

export interface FaultTarget {
  /** Undefined for the user's own system. */
  topology: Topology | undefined;
  givenStores?: { redis: boolean; mysql: boolean };
}

function isNetworkFault({ kind }: Fault): boolean {
  return NETWORK_FAULTS.some((action) => kind.endsWith(`.${action}`));
}

/** What `startStack` needs, so that these faults can be applied. */
export function faultableStack(faults: Fault[] = []): { relays: StoreRole[]; skewableClock: boolean } {
  return {
    relays: STORE_ROLES.filter((role) => faults.filter(isNetworkFault).some(({ kind }) => kind.startsWith(`${role}.`))),
    skewableClock: faults.some(({ kind }) => kind === 'service.skew-clock'),
  };
}

function obstacleTo(fault: BuiltInFault, { topology, givenStores }: FaultTarget): string | undefined {
  if (!topology)
    return 'works only on the stack that Stampede starts. For your own system, give `run` and `heal` commands';
  const { part } = splitKind(fault.kind);
  if ((part === 'redis' && givenStores?.redis) || (part === 'database' && givenStores?.mysql))
    return `would harm a store that Stampede did not start. Leave out --${part === 'redis' ? 'redis' : 'mysql'}-url and its variable`;
  if (part === 'hot-database' && !topology.hotDatabase) return 'needs service.topology.hotDatabase: true';
  if (part === 'replica' && !topology.replica) return 'needs service.topology.replica: true';
  if (part === 'order-database' && !topology.orderDatabase && topology.orderShards === 1)
    return 'needs service.topology.orderDatabase: true';
  if (part === 'redis' && isNetworkFault(fault) && topology.redisMasters > 1)
    return 'needs a single Redis. On a cluster, use redis.freeze or redis.kill';
  return undefined;
}

export function checkFaults(faults: Fault[] = [], target: FaultTarget): void {
  for (const [index, fault] of faults.entries()) {
    const obstacle = fault.kind === 'command' ? undefined : obstacleTo(fault, target);
    if (obstacle) throw new UsageError(`faults[${index}] ${fault.kind} ${obstacle}.`);
    if (!target.topology && fault.at.anchor === 'last-unit')
      throw new UsageError(`faults[${index}].at: the last unit is seen only in the reference service. Give a time.`);
  }
}
