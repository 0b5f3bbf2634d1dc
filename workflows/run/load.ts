import type { Config } from '../../core/config/file.ts';
import { UsageError } from '../../core/errors.ts';
import type { Playbook } from '../../core/play/playbook.ts';
import { compileText, runScope, type Scope } from '../../core/play/template.ts';
import type { Load } from '../../runner/drivers/generator.ts';
import { importScript } from '../../runner/drivers/script.ts';
import { ADMIN_TOKEN_VARIABLE, referenceSales } from '../../scenarios/sale.ts';
import { configFrom, pathIn } from '../config.ts';
import { checkTemplates, namesUnder } from './templates.ts';

export type Env = Record<string, string | undefined>;

/** A file with traffic and no journeys has each user try once to buy from the reference service. */
export function withJourneys(config: Config): Config {
  if (config.journeys ?? config.script) return config;
  const { journeys, setup, stock } = configFrom({ scenario: 'hot-write' });
  return { ...config, journeys, setup: [...setup, ...config.setup], stock: config.stock ?? stock };
}

export function isForReferenceService(config: Config): boolean {
  return referenceSales(withJourneys(config).setup).length > 0;
}

/** Takes only the named variables, and says which are missing. */
export function pickEnv(names: string[], from: Env): Env {
  const missing = names.filter((name) => !from[name]);
  if (missing.includes(ADMIN_TOKEN_VARIABLE)) {
    throw new UsageError(
      `The catalogue's journeys are for the reference service: set ${ADMIN_TOKEN_VARIABLE} to the token that ` +
        '`stampede serve` printed. To test another system, write its journeys, starting from `stampede init`.',
    );
  }
  if (missing.length > 0) throw new UsageError(`Set ${missing.join(' and ')} in the environment: the file needs it.`);
  // A value read from a file often ends in a line break, which no header may hold.
  return Object.fromEntries(names.map((name) => [name, from[name]?.replace(/[\r\n]+$/, '')]));
}

/** For settings, such as URLs, that may name environment variables and nothing else. */
export function envScope(settings: unknown, from: Env): Scope {
  const env = pickEnv(namesUnder('env.', settings), from);
  return runScope({ env, runId: '', zeroEpochMs: 0, variables: {}, data: undefined });
}

function targetUrl(template: string, env: Env): string {
  const text = compileText(template)(envScope(template, env));
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UsageError('The target must be a URL such as http://127.0.0.1:8080.');
  if (url.username || url.password || url.search || url.hash)
    throw new UsageError(`The target ${url.origin} has a login or a query in its URL. Put those in the steps.`);
  return url.origin + url.pathname.replace(/\/+$/, '');
}

async function readData(config: Config): Promise<Load['data']> {
  const columns = namesUnder('data.', [config.journeys, config.setup, config.teardown]);
  if (config.data === undefined) {
    if (columns.length === 0) return undefined;
    throw new UsageError(`{{data.${columns[0]}}} needs a CSV file. Name it like \`data: users.csv\`.`);
  }
  const { readDataTable } = await import('../../runner/data-table.ts');
  return readDataTable(pathIn(config, config.data), columns);
}

/** Everything but the environment's values, which a k6 bundle reads for itself. `scratch` takes the bundled script. */
export async function prepareLoad(config: Config, urls: string[], scratch: string): Promise<Omit<Load, 'env'>> {
  const { seed, traffic, client, journeys = [], setup, teardown, slo, stock, script } = config;
  if (!traffic) throw new UsageError('The file has no traffic. Add `traffic` with stages, or `scenario: flash-sale`.');
  checkTemplates(config);
  const bundler = script && (await import('../../runner/drivers/bundle.ts'));
  const scriptPath = bundler ? await bundler.bundleScript(pathIn(config, script), scratch) : undefined;
  const scriptEnvNames = (await importScript(scriptPath, script)).flatMap((journey) => journey.env ?? []);
  const playbook: Playbook = {
    seed,
    traffic,
    client,
    urls: urls.map((url) => targetUrl(url, process.env)),
    insecure: config.target?.insecure ?? false,
    journeys,
    setup,
    teardown,
    slo,
    stock,
    envNames: [...new Set([...namesUnder('env.', [journeys, setup, teardown]), ...scriptEnvNames])],
  };
  return { playbook, scriptPath, data: await readData(config) };
}
