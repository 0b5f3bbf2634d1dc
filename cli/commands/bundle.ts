import type { Command } from 'commander';
import { type ScaleFlags, scaleOf, urlOption, withScaleOptions } from '../command.ts';

async function bundle(source: string, flags: ScaleFlags & { url?: string[] }): Promise<void> {
  const [{ loadConfig }, { k6Bundle }] = await Promise.all([
    import('../../workflows/config.ts'),
    import('../../workflows/k6-bundle.ts'),
  ]);
  process.stdout.write((await k6Bundle(await loadConfig(source, scaleOf(flags)), { urls: flags.url })).script);
}

export function addBundle(program: Command): void {
  withScaleOptions(program.command('bundle <scenario-or-file>'))
    .description('Print a script for a plain `k6 run`')
    .addOption(urlOption())
    .addHelpText('after', '\nExample:\n  stampede bundle stampede.yaml > sale.js && k6 run sale.js')
    .action(bundle);
}
