import { type Command, InvalidArgumentError } from 'commander';
import { defineCommand, positiveInteger, withStoreOptions } from '../command.ts';

const MAX_PORT = 65_535;

interface Options {
  strategy?: string;
  processes?: number;
  host?: string;
  port?: number;
  redisUrl?: string;
  mysqlUrl?: string;
}

function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > MAX_PORT) throw new InvalidArgumentError(`Give a port up to ${MAX_PORT}.`);
  return Number(text);
}

export function addServe(program: Command): void {
  const examples = ['serve', 'serve --strategy row-lock --port 8080', 'serve examples/full-topology.yaml'];
  withStoreOptions(
    defineCommand(program, 'serve', 'Run the reference service with its stores, until interrupted', examples),
  )
    .argument('[file]', 'a file whose `service` section gives the topology and settings')
    .option('--strategy <name>', 'batched (default), redis-counter, row-lock, app-queue or db-queue')
    .option('--processes <count>', 'service processes (default: 1)', positiveInteger)
    .option('--host <address>', 'address to listen on (default: 127.0.0.1)')
    .option('--port <number>', 'port to listen on (default: a free one)', portNumber)
    .action(async (file: string | undefined, { strategy, processes, ...options }: Options) => {
      const { serve } = await import('../../workflows/serve.ts');
      const { runJob } = await import('../job.ts');
      const service = file ? (await (await import('../../workflows/config.ts')).loadConfig(file)).service : undefined;
      const topology = { ...service?.topology, ...(processes && { processes }) };
      const settings = { ...service?.settings, ...(strategy && { strategy }) };
      await runJob((job) =>
        serve({ ...options, adminToken: process.env.STAMPEDE_ADMIN_TOKEN, topology, settings, ...job }, (serving) =>
          console.log(JSON.stringify(serving)),
        ),
      );
    });
}
