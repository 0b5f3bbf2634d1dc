import type { Config } from '../../core/config/file.ts';
import { UsageError } from '../../core/errors.ts';
import { compileText, compileValue } from '../../core/play/template.ts';
import type { Job } from '../../core/progress.ts';
import { checkFaults, faultableStack } from '../../runner/faults/timeline.ts';
import type { ProbeOptions } from '../../runner/probes/probes.ts';
import { type Stack, startStack } from '../../runner/stack/stack.ts';
import { envScope, isForReferenceService } from './load.ts';

export interface TargetOptions extends Job {
  /** Replaces the file's target.url. */
  url?: string | string[] | undefined;
  /** A reference service that is running already, and is left running. */
  stack?: Stack | undefined;
  redisUrl?: string | undefined;
  mysqlUrl?: string | undefined;
}

/** Empty when Stampede is to start the reference service. */
export function givenUrls(config: Config, { url }: Pick<TargetOptions, 'url'>): string[] {
  const urls = url === undefined ? (config.target?.urls ?? []) : [url].flat();
  if (urls.length > 0 || isForReferenceService(config)) return urls;
  throw new UsageError('Journeys of your own need a target. Add `target: { url: ... }`, or give --url.');
}

/** Starts the reference service for as long as `use` takes, unless the config names a target or one is given. */
export async function withTarget<T>(
  config: Config,
  options: TargetOptions,
  use: (stack: Stack | undefined) => Promise<T>,
): Promise<T> {
  const { redisUrl, mysqlUrl, progress, signal } = options;
  if (options.stack) return use(options.stack);
  if (givenUrls(config, options).length > 0) {
    checkFaults(config.faults, { topology: undefined });
    return use(undefined);
  }
  const givenStores = { redis: Boolean(redisUrl), mysql: Boolean(mysqlUrl) };
  checkFaults(config.faults, { topology: config.service.topology, givenStores });
  progress?.say('Starting the reference service and its stores');
  const stack = await startStack({
    ...config.service,
    ...faultableStack(config.faults),
    redisUrl,
    mysqlUrl,
    progress,
    signal,
  });
  return use(stack).finally(stack.stop);
}

/** A password inside a URL must be encoded, and a whole URL must not be. */
function fillUrl(template: string): string {
  return compileText(
    template,
    template.startsWith('{{') ? undefined : encodeURIComponent,
  )(envScope(template, process.env));
}

/** The file's probes, or else all of a stack that Stampede started. */
export function probesFor({ probes }: Config, stack: Stack | undefined): ProbeOptions {
  if (probes && !stack) {
    const { redisUrls, mysqlUrls, prometheusUrls, ...rest } = probes;
    return {
      ...(compileValue(rest)(envScope(rest, process.env)) as ProbeOptions),
      redisUrls: redisUrls.map(fillUrl),
      mysqlUrls: mysqlUrls.map(fillUrl),
      prometheusUrls: prometheusUrls.map(fillUrl),
    };
  }
  if (!stack) return {};
  const { redisUrls, mysqlUrl, hotMysqlUrl = [], orderMysqlUrls = [], replicaMysqlUrls = [] } = stack.stores.urls;
  return {
    redisUrls,
    mysqlUrls: [mysqlUrl, hotMysqlUrl, orderMysqlUrls, replicaMysqlUrls].flat(),
    prometheusUrls: stack.serviceUrls.map((url) => `${url}/metrics`),
    pids: () => ({ app: stack.pids.service, mysql: stack.pids.database, proxy: stack.pids.nginx }),
    ...(probes && { metrics: probes.metrics, everyMs: probes.everyMs }),
  };
}
