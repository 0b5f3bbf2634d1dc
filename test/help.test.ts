import { join } from 'node:path';
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProgram } from '../cli/program.ts';
import { scratch, stampede, writeConfig } from './support/cli.ts';

const withChildren = (command) => [command, ...command.commands.flatMap(withChildren)];

function helpOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help;
}

test.each(withChildren(createProgram()).map((command) => [command.name(), command]))(
  '%s --help has an example, whose options exist',
  (_, command) => {
    const examples = helpOf(command).split(/\nExamples?:\n/)[1] ?? '';
    expect(examples).toMatch(/^ {2}stampede \w/);
    const options = withChildren(command).flatMap((each) => each.options.map(({ long }) => long));
    const unquoted = examples.replace(/'[^']*'|"[^"]*"/g, '');
    expect(options).toEqual(expect.arrayContaining(unquoted.match(/(?<= )--[a-z][\w-]*/g) ?? []));
  },
);

/** The packages that a command imports. */
async function packagesLoadedBy(args, cwd) {
  const hooks = `import { writeSync } from 'node:fs';
    export const resolve = (name, context, next) => {
      if (context.parentURL?.includes('/dist/') && !/^(node:|\\.)/.test(name)) writeSync(2, 'loads ' + name + '\\n');
      return next(name, context);
    };`;
  writeFileSync(join(cwd, 'hooks.mjs'), hooks);
  writeFileSync(join(cwd, 'trace.mjs'), `(await import('node:module')).register('./hooks.mjs', import.meta.url);`);
  const { stderr, exitCode } = await stampede(args, { cwd, env: { NODE_OPTIONS: '--import ./trace.mjs' } });
  expect(exitCode, stderr).toBe(0);
  return [...new Set(stderr.match(/(?<=^loads ).*/gm))];
}

test('--help loads only commander', async () => {
  await expect(packagesLoadedBy(['--help'], scratch())).resolves.toEqual(['commander']);
});

test.each(['simulate', 'plan'])('%s loads no server, driver or chart library', async (command) => {
  const dir = scratch();
  const traffic = { stages: [{ rate: 10, duration: '5s' }] };
  const file = writeConfig(dir, { traffic, system: { app: { serviceTime: '10ms' } } });
  const heavy = /fastify|ioredis|mysql2|undici|execa|esbuild|vega|nodemailer/;
  expect((await packagesLoadedBy([command, file], dir)).filter((name) => heavy.test(name))).toEqual([]);
});
