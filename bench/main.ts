// `npm run bench` runs every benchmark, one after another. `npm run bench -- NAME...` runs those named,
// and the arguments after a benchmark's name, up to the next name, are its own.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';

/** Not benchmarks: this file, and the model's validation, which is `npm run validate`. */
const OTHERS = ['main', 'validate'];

const benchmarks = new Map(
  readdirSync('bench')
    .map((entry) => [entry.replace(/\.ts$/, ''), join('bench', entry, entry.endsWith('.ts') ? '' : 'main.ts')] as const)
    .filter(([name, path]) => existsSync(path) && !OTHERS.includes(name)),
);

const chosen: { name: string; args: string[] }[] = [];
for (const argument of process.argv.length > 2 ? process.argv.slice(2) : benchmarks.keys()) {
  const last = chosen.at(-1);
  if (benchmarks.has(argument)) chosen.push({ name: argument, args: [] });
  else if (last) last.args.push(argument);
  else {
    console.error(`There is no benchmark called ${argument}. Choose from: ${[...benchmarks.keys()].join(', ')}.`);
    process.exit(2);
  }
}

const tsx = execa({ preferLocal: true, stdio: 'inherit', reject: false });
if ((await tsx`tsx scripts/build.ts`).failed) process.exit(2);
for (const { name, args } of chosen) {
  console.log(`\n# ${name}\n`);
  if ((await tsx`tsx ${benchmarks.get(name) ?? name} ${args}`).failed) process.exitCode = 1;
}
