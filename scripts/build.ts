// Builds dist/. A file named NAME.entry.ts is a Node program, and NAME.browser.ts(x) a script for a page.
// With --types it also writes the API's declarations, which takes some seconds.
import { appendFile, chmod, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { build } from 'esbuild';
import * as z from 'zod';
import { fileSchema } from '../core/config/file.ts';
import packageJson from '../package.json' with { type: 'json' };
import { CATALOGUE } from '../scenarios/catalogue.ts';
import { configFrom } from '../workflows/config.ts';
import { k6Bundle } from '../workflows/k6-bundle.ts';

const sourceFolders = ['cli', 'workflows', 'runner', 'scenarios', 'target', 'reports'];
/** Libraries whose code, and so whose licence, travels in a sizing report. */
const IN_WHAT_IF_PAGE = ['preact', 'yaml', 'zod', 'flatqueue', 'fastest-levenshtein'];

/** Libraries of a hundred files each, which nearly every command would otherwise load one by one. */
const IN_PROGRAMS = ['zod', 'yaml'];

const listings = await Promise.all(
  sourceFolders.map(async (folder) => (await readdir(folder, { recursive: true })).map((file) => join(folder, file))),
);

function entries(suffix: RegExp): Record<string, string> {
  const files = listings.flat().filter((file) => suffix.test(file));
  return Object.fromEntries(files.map((file) => [basename(file).replace(suffix, ''), file]));
}

async function licenceOf(name: string): Promise<string> {
  const file = (await readdir(`node_modules/${name}`)).find((each) => each.startsWith('LICENSE'));
  return `/* ${name}\n${await readFile(`node_modules/${name}/${file}`, 'utf8')}*/\n`;
}

/** Pages inline Vega and Vega-Lite as their makers minified them, each under its licence. */
async function vegaScript(): Promise<string> {
  const parts = ['vega', 'vega-lite'].map(async (name) => {
    const code = await readFile(`node_modules/${name}/build/${name}.min.js`, 'utf8');
    return (await licenceOf(name)) + code.replace(/^\/\/# sourceMappingURL.*/m, '');
  });
  return (await Promise.all(parts)).join('\n');
}

/** The file as users write it. Draft 7 is the one that every editor reads. */
function jsonSchema(): string {
  const schema = z.toJSONSchema(fileSchema, { io: 'input', target: 'draft-7' });
  return `${JSON.stringify({ title: 'stampede.yaml', ...schema }, null, 2)}\n`;
}

/** Each scenario of the catalogue as a script for a plain `k6 run`. They are made from the built k6 runtime. */
async function writeK6Scripts(): Promise<void> {
  await mkdir('dist/k6');
  await Promise.all(
    Object.keys(CATALOGUE).map(async (scenario) => {
      const { script } = await k6Bundle(configFrom({ scenario }));
      await writeFile(`dist/k6/${scenario}.js`, script);
    }),
  );
}

async function emitDeclarations(entry: string): Promise<void> {
  const { default: ts } = await import('typescript');
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, '.');
  const declarations = {
    declaration: true,
    noCheck: true,
    emitDeclarationOnly: true,
    rootDir: '.',
    outDir: 'dist/types',
  };
  const program = ts.createProgram([entry], { ...options, ...declarations, noEmit: false, incremental: false });
  // Only what the API's types reach: a set's loop also visits what is added meanwhile.
  const reached = new Set([resolve(entry)]);
  for (const file of reached) {
    const { diagnostics } = program.emit(program.getSourceFile(file), (path, text) => {
      ts.sys.writeFile(path, text);
      for (const { fileName } of ts.preProcessFile(text).importedFiles)
        if (fileName.startsWith('.')) reached.add(resolve(dirname(file), fileName));
    });
    if (diagnostics[0])
      throw new Error(`${file}: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, '\n')}`);
  }
}

await rm('dist', { recursive: true, force: true });
await Promise.all([
  build({
    entryPoints: entries(/\.entry\.ts$/),
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    external: ['k6', ...Object.keys(packageJson.dependencies).filter((name) => !IN_PROGRAMS.includes(name))],
    // Its build for Node is CommonJS, which an ES module cannot hold.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    // Inlines constants. Bundling turns them into variables, which hot loops would read again and again.
    minifySyntax: true,
  }),
  build({ entryPoints: entries(/\.browser\.tsx?$/), outdir: 'dist/browser', bundle: true, minify: true }),
]);
await chmod('dist/stampede.js', 0o755);
await writeFile('dist/browser/vega.js', await vegaScript());
for (const name of IN_WHAT_IF_PAGE) await appendFile('dist/browser/what-if.js', await licenceOf(name));
for (const name of IN_PROGRAMS) await appendFile('dist/chunks/LICENCES.txt', await licenceOf(name));
await writeFile('dist/stampede.schema.json', jsonSchema());
await writeK6Scripts();
if (process.argv.includes('--types')) await emitDeclarations('workflows/api.entry.ts');
