// A k6 script is a playbook and this runtime. Each VU is one lane, and plays many users at once.
import exec from 'k6/execution';
import http from 'k6/http';
import type { Options } from 'k6/options';
import { CHORE_TIMEOUT_MS, playChores, setUp } from '../../core/play/chores.ts';
import { LaneLog } from '../../core/play/lane-log.ts';
import { playLane } from '../../core/play/lane.ts';
import { type Cue, type DataTable, isSale, type Playbook } from '../../core/play/playbook.ts';
import type { ScriptJourney } from '../../core/play/script.ts';
import { metricsSink, thresholdsOf } from './metrics.ts';
import { k6Transport } from './transport.ts';

const LOG_EVERY_MS = 200;
const MAX_IDLE_CONNECTIONS = 100_000;

export interface K6Script {
  options: Options;
  setup(): Promise<Cue>;
  play(cue: Cue): Promise<void>;
  teardown(cue: Cue): Promise<void>;
}

/** Set-up was done elsewhere when Stampede runs k6 (it asks for its cue), or in a cluster (the cue is given). */
function outsideCue(): Cue | undefined {
  const { STAMPEDE_CUE_URL: cueUrl, STAMPEDE_CUE: given } = __ENV;
  if (cueUrl) return JSON.parse(http.get(cueUrl, { timeout: '1h' }).body as string) as Cue;
  return given ? { ...(JSON.parse(given) as Cue), zeroEpochMs: Date.now() + LOG_EVERY_MS } : undefined;
}

export function k6Script(bundled: Playbook, scripts: ScriptJourney[], lanes: number): K6Script {
  const urls = __ENV.STAMPEDE_URL?.split(',').map((url) => url.replace(/\/+$/, '')) ?? bundled.urls;
  const playbook = { ...bundled, urls };
  const env = Object.fromEntries(playbook.envNames.map((name) => [name, __ENV[name]]));
  const data = __ENV.STAMPEDE_DATA ? (JSON.parse(open(__ENV.STAMPEDE_DATA)) as DataTable) : undefined;
  const isRecorded = Boolean(__ENV.STAMPEDE_CUE_URL ?? __ENV.STAMPEDE_CUE);
  const metrics = isRecorded ? undefined : metricsSink();

  return {
    options: {
      // The lanes end by themselves. A shorter limit would drop requests in flight without a trace.
      scenarios: { lanes: { executor: 'shared-iterations', vus: lanes, iterations: lanes, maxDuration: '240h' } },
      setupTimeout: '1h',
      teardownTimeout: '1h',
      // Otherwise k6 logs each failed URL, with any token in it.
      throw: true,
      insecureSkipTLSVerify: playbook.insecure,
      noConnectionReuse: playbook.client.connection === 'close',
      // These two also size a VU's pool of idle connections.
      batch: MAX_IDLE_CONNECTIONS,
      batchPerHost: MAX_IDLE_CONNECTIONS,
      ...(isRecorded ? { systemTags: [] } : { thresholds: thresholdsOf(playbook.slo, isSale(playbook.journeys)) }),
    },

    async setup() {
      const missing = playbook.envNames.filter((name) => env[name] === undefined);
      if (urls.length === 0) missing.push('STAMPEDE_URL');
      if (missing.length > 0) exec.test.abort(`Set ${missing.join(' and ')} in the environment.`);
      const runId = Math.random().toString(16).slice(2, 12);
      return outsideCue() ?? setUp(playbook, { runId, env, data }, k6Transport(urls, CHORE_TIMEOUT_MS));
    },

    async play(cue) {
      const lane = exec.scenario.iterationInTest;
      const { instance } = exec;
      // Unlike Date.now(), this clock has fractions of a millisecond. Teardown may not read it.
      const transport = k6Transport(urls, playbook.client.timeoutMs, () => instance.currentTestRunDuration);
      const options = { playbook, scripts, surroundings: { ...cue, env, data }, transport, lane, lanes };
      if (metrics) {
        const crash = await playLane({ ...options, sink: metrics });
        if (crash) exec.test.abort(`A journey threw. ${crash}`);
        return;
      }
      const log = new LaneLog({ runId: cue.runId, lane, zeroEpochMs: cue.zeroEpochMs });
      const logging = setInterval(() => console.log(log.takeLine()), LOG_EVERY_MS);
      const crash = await playLane({ ...options, sink: log }).finally(() => clearInterval(logging));
      console.log(log.takeLine({ crash }));
    },

    async teardown(cue) {
      if (isRecorded) return;
      await playChores('teardown', playbook, { ...cue, env, data }, k6Transport(urls, CHORE_TIMEOUT_MS));
    },
  };
}
