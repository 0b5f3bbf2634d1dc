import { type Command, InvalidArgumentError, Option } from 'commander';

/** A command with `--json` and examples in its help. */
export function defineCommand(program: Command, usage: string, description: string, examples: string[]): Command {
  const lines = examples.map((example) => `  stampede ${example}`).join('\n');
  return program
    .command(usage)
    .description(description)
    .option('--json', 'print one JSON document')
    .addHelpText('after', `\nExample${examples.length > 1 ? 's' : ''}:\n${lines}`);
}

export function positiveNumber(text: string): number {
  // Only groups of three are thousands: 1,5 stays an error.
  const value = Number(text.replace(/[,_](?=\d{3}(\D|$))/g, ''));
  if (!(value > 0 && Number.isFinite(value))) throw new InvalidArgumentError('Give a number above 0, such as 1000.');
  return value;
}

export function positiveInteger(text: string): number {
  const value = positiveNumber(text);
  if (!Number.isInteger(value)) throw new InvalidArgumentError('Give a whole number, such as 3.');
  return value;
}

export function driverOption(): Option {
  return new Option('--driver <name>', 'load driver (default: k6 where a native one is found)').choices(['k6', 'node']);
}

export function urlOption(): Option {
  const description = "the target, in place of the file's; give it again to share the load";
  return new Option('--url <url>', description).argParser((url, urls: string[] = []) => [...urls, url]);
}

export function outOption(): Option {
  return new Option('--out <dir>', 'output directory (default: a new one under runs/)');
}

/** Existing servers for the reference service. An ambient REDIS_URL is never read. */
export function withStoreOptions(command: Command): Command {
  return command
    .addOption(new Option('--redis-url <url>', 'use this Redis, not a private one').env('STAMPEDE_REDIS_URL'))
    .addOption(
      new Option('--mysql-url <url>', 'use this MySQL or MariaDB, not a private one').env('STAMPEDE_MYSQL_URL'),
    );
}

export interface ScaleFlags {
  peak?: number;
  stock?: number;
  duration?: string;
  seed?: number;
}

export function withScaleOptions(command: Command): Command {
  return command
    .option('--peak <rate>', 'scale the traffic to this many new users a second', positiveNumber)
    .option('--stock <units>', 'units on sale', positiveInteger)
    .option('--duration <time>', 'stretch or shrink the traffic to this length, such as 30s')
    .option('--seed <number>', 'another seed, for other users', Number);
}

/** The flags that override keys of the file. */
export function scaleOf({ peak, stock, duration, seed }: ScaleFlags): ScaleFlags {
  return { peak, stock, duration, seed };
}
