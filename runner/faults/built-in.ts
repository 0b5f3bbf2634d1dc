import {
  type FaultKind,
  type OtherFault,
  splitKind,
  type StoreFault,
  type StoreRole,
} from '../../core/config/faults.ts';
import { holdHotRow, killConnections, stallReplica } from './database-faults.ts';
import { flipSwitch, killDrain, secondDrain, warmUpTwice } from './operator-faults.ts';
import { freezeService, killService, rollingRestart, skewClock } from './process-faults.ts';
import { flushScripts, restoreSnapshot, wipeRedis } from './redis-faults.ts';
import { storeFault } from './store-faults.ts';
import type { Arm } from './strike.ts';

const OTHER_FAULTS: Record<OtherFault, Arm> = {
  'service.kill': killService,
  'service.freeze': freezeService,
  'service.rolling-restart': rollingRestart,
  'service.skew-clock': skewClock,
  'redis.wipe': wipeRedis,
  'redis.restore-snapshot': restoreSnapshot,
  'redis.flush-scripts': flushScripts,
  'database.kill-connections': killConnections,
  'database.hold-hot-row': holdHotRow,
  'replica.stall': stallReplica,
  'operator.warm-up': warmUpTwice,
  'operator.second-drain': secondDrain,
  'operator.kill-drain': killDrain,
  'operator.flip-switch': flipSwitch,
};

export function builtInFault(kind: FaultKind): Arm {
  if (kind in OTHER_FAULTS) return OTHER_FAULTS[kind as OtherFault];
  const { part, action } = splitKind(kind);
  return storeFault(part as StoreRole, action as StoreFault);
}
