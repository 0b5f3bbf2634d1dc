import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { distPath } from '../runner/paths.ts';
import { scratch, stampede } from './support/cli.ts';

const schema = JSON.parse(readFileSync(distPath('stampede.schema.json'), 'utf8'));
const validate = new Ajv({ allowUnionTypes: true }).compile(schema);
const errorsIn = (text) => (validate(parse(text, { merge: true })) ? [] : validate.errors);

// Other tools' files, such as a CI workflow, stand beside the examples.
const examples = readdirSync('examples', { recursive: true })
  .filter((name) => /\.ya?ml$/.test(name))
  .map((name) => [name, readFileSync(join('examples', name), 'utf8')])
  .filter(([, text]) => /^(traffic|demand|scenario|system|journeys|gate|slo):/m.test(text));

test.each(examples)('the JSON Schema accepts examples/%s', (_, text) => expect(errorsIn(text)).toEqual([]));

test('the JSON Schema accepts the starter file', async () => {
  const cwd = scratch();
  await stampede(['init'], { cwd });
  expect(errorsIn(readFileSync(join(cwd, 'stampede.yaml'), 'utf8'))).toEqual([]);
});

test.each(['trafic: {}', 'client: { timeout: 5 }', 'system: { app: { threads: 1 } }', 'traffic: { arrivals: odd }'])(
  'the JSON Schema refuses %s',
  (text) => expect(errorsIn(text)).not.toEqual([]),
);
