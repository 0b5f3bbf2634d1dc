import type { Sizer } from '../analysis/regression/servers.ts';
import { withInput } from '../capacity/inputs.ts';
import { modelOf } from '../capacity/model.ts';
import { peakOf } from '../capacity/peak.ts';
import { fleetForUtilization } from '../capacity/resources.ts';
import type { Config } from '../core/config/file.ts';

/** Counts servers by the plan's utilisation bound, which unlike its simulation is instant and has no noise. */
export function sizerFor(config: Config): Sizer {
  return (cpu, latency) => {
    const lacksCpu = cpu && !config.system?.app?.cpuPerRequest;
    let changed = lacksCpu ? withInput(config, 'system.app.cpuPerRequest', cpu.baselineMs) : config;
    for (const { key, likely } of modelOf(changed).inputs) {
      if (cpu && key.endsWith('.cpuPerRequest')) changed = withInput(changed, key, likely * cpu.ratio);
      // A test that went from 1 ms to 2 ms has added 1 ms to a planned 100 ms, not doubled it.
      if (latency && key.endsWith('.serviceTime'))
        changed = withInput(changed, key, likely + Math.min(likely, latency.baselineMs) * (latency.ratio - 1));
    }
    const model = modelOf(changed);
    return fleetForUtilization(model, peakOf(model), config.planning).appServers + config.planning.spares;
  };
}
