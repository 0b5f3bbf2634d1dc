// One process of the Node driver. It plays one lane, and writes its own sample file.
import { once } from 'node:events';
import { CountingSink } from '../../../core/play/counts.ts';
import { playLane } from '../../../core/play/lane.ts';
import type { Cue } from '../../../core/play/playbook.ts';
import { SampleWriter } from '../../sample-file.ts';
import { importScript } from '../script.ts';
import type { Assignment, Status } from './driver.ts';
import { nodeTransport } from './transport.ts';
import { warmUp } from './warm-up.ts';

const STATUS_EVERY_MS = 250;

// The parent disconnects to stop the run, and also when it is killed.
process.on('disconnect', () => process.exit());

const [{ load, samplePath, warmUpPath, lane, lanes }] = (await once(process, 'message')) as [Assignment];
const { playbook, env, data } = load;
const scripts = await importScript(load.scriptPath);
await warmUp(playbook, warmUpPath);
process.send?.('ready');

const [cue] = (await once(process, 'message')) as [Cue];
const cpuAtStart = process.cpuUsage();
const writer = new SampleWriter(samplePath);
const sink = new CountingSink(writer);
process.on('exit', () => writer.close());

function status(): Status {
  writer.flush();
  const { user, system } = process.cpuUsage(cpuAtStart);
  const peakMemoryMiB = Math.round(process.resourceUsage().maxRSS / 1024);
  return { counts: sink.counts, report: { finished: false, cpuSeconds: (user + system) / 1e6, peakMemoryMiB } };
}

setInterval(() => process.send?.(status(), () => {}), STATUS_EVERY_MS);
const transport = nodeTransport(playbook);
const crash = await playLane({ playbook, scripts, surroundings: { ...cue, env, data }, transport, sink, lane, lanes });
const last = status();
process.send?.({ ...last, report: { ...last.report, finished: true }, crash }, () => process.exit());
