import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../cli/program.ts';
import { configFromText } from '../workflows/config.ts';
import { scratch, stampede } from './support/cli.ts';
import { serve } from './support/http.ts';

const PAGES = [
  'README.md',
  ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? [join('docs', name)] : [])),
];
const read = (page) => readFileSync(page, 'utf8');

function blocks(page, language) {
  return [...read(page).matchAll(/^```(\w*)\n(.*?)^```/gms)].flatMap(([, tag, text]) =>
    tag === language ? [text] : [],
  );
}

/** The arguments of each stampede command in a page's shell blocks. */
function commands(page) {
  const lines = blocks(page, 'sh').flatMap((text) => [
    ...text.matchAll(/^(?:\w+=\S+ )*(?:npx )?stampede (.*?)(?:\s+[#>&|].*)?$/gm),
  ]);
  return lines.map(([, line]) => [...line.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word));
}

function withoutActions(command) {
  command.commands.forEach(withoutActions);
  return command.commands.length > 0 ? command : command.action(() => {});
}

const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

describe.each(PAGES)('%s', (page) => {
  test('its commands and files are accepted, and its links lead somewhere', async () => {
    for (const args of commands(page)) await withoutActions(createProgram()).parseAsync(args, { from: 'user' });
    // The CI guide's pipelines are run by ci-guide.test.ts.
    for (const text of blocks(page, 'yaml')) if (!/^\s*(runs-on|image):/m.test(text)) configFromText(text, page);
    for (const [link, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      expect(existsSync(target), link).toBe(true);
      if (anchor)
        expect(
          [...read(target).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading)),
          link,
        ).toContain(anchor);
    }
    expect(read(page)).toMatch(/^# /);
  });
});

test("the planner's guide runs as written", async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'stampede.yaml'), blocks('docs/planning.md', 'yaml')[0]);
  const all = commands('docs/planning.md');
  expect(all.length).toBeGreaterThan(2);
  for (const args of process.env.STAMPEDE_TEST_FULL ? all : all.slice(0, 1)) {
    const { exitCode, stdout, stderr } = await stampede(args, { cwd });
    expect([0, 1], stderr).toContain(exitCode);
    expect(stdout).toContain('Report: ');
  }
});

test("the engineer's guide leads from init to a verdict", async () => {
  let stock = 5;
  const { url } = await serve((_, response) => response.end(JSON.stringify({ code: stock-- > 0 ? 0 : 5001 })));
  const cwd = scratch();
  const local = (text) => text.replace('http://127.0.0.1:8080', url);
  const [init, dryRun, gentleRun] = commands('docs/load-testing.md');
  expect((await stampede(init.map(local), { cwd })).exitCode).toBe(0);
  writeFileSync(join(cwd, 'stampede.yaml'), local(blocks('docs/load-testing.md', 'yaml')[0]));
  expect((await stampede(dryRun, { cwd })).stdout).toContain('Nothing was sent');
  const { summary } = JSON.parse((await stampede([...gentleRun, '--json'], { cwd })).stdout);
  expect(summary).toMatchObject({ servedShare: 1, outcomes: { won: { count: 5 } } });
});
