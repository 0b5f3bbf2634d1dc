// There is no cluster in the tests, so the operator's own command lines are run as local processes.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { execa } from 'execa';
import getPort from 'get-port';
import { expect, test, vi } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { findK6 } from '../../runner/programs/find.ts';
import { scratch, stampede, stampedeJson, writeConfig } from '../support/cli.ts';
import { evenly, serve } from '../support/http.ts';

const PODS = 3;
const env = { API_TOKEN: 'the-api-token' };
const QUIET_K6 = { K6_NO_USAGE_REPORT: 'true', K6_AUTO_EXTENSION_RESOLUTION: 'false' };

async function shop() {
  const cwd = scratch();
  const server = await serve(({ url }, response) =>
    response.writeHead(url === '/restock' ? 200 : 201).end('{"key":"the-sale-key"}'),
  );
  const headers = { authorization: '{{env.API_TOKEN}}', 'x-key': '{{key}}' };
  const config = {
    target: { url: server.url },
    traffic: evenly(30, '2s'),
    setup: [{ path: '/restock', extract: { key: 'key' } }],
    journeys: [
      { name: 'buyer', steps: [{ name: 'buy', path: '/{{user}}', headers, outcomes: { won: { status: 201 } } }] },
    ],
    slo: { p99: '10s' },
  };
  writeConfig(cwd, config);
  return { cwd, config, ...server };
}

async function writeJob(cwd) {
  const { version } = await findK6();
  await stampedeJson(
    ['k8s', 'write', 'stampede.yaml', '--generators', String(PODS), '--image', `grafana/k6:${version}`],
    { cwd, env },
  );
  const text = readFileSync(join(cwd, 'k8s-job/testrun.yaml'), 'utf8');
  const [configMap, testRun] = parseAllDocuments(text).map((document) => document.toJS());
  return { text, configMap, testRun, secret: parse(readFileSync(join(cwd, 'k8s-job/secret.yaml'), 'utf8')) };
}

async function runPods(cwd, { configMap, testRun: { spec, metadata }, secret }) {
  const { command } = await findK6();
  const script = join(cwd, spec.script.configMap.file);
  writeFileSync(script, configMap.data[spec.script.configMap.file]);
  const args = spec.arguments.split(' ');
  await execa({ cwd, env: QUIET_K6 })`${command} archive ${script} -O archive.tar ${args}`;
  const { stdout } = await execa({ cwd, env: QUIET_K6 })`${command} inspect --execution-requirements archive.tar`;
  expect(JSON.parse(stdout).maxVUs).toBeGreaterThanOrEqual(spec.parallelism);

  const edges = ['0', '1/3', '2/3', '1'];
  const pods = [];
  for (let index = 1; index <= PODS; index++) {
    const address = `127.0.0.1:${await getPort()}`;
    const inPod = (value) => value.replace('/results', cwd).replace('$(POD_NAME)', `${metadata.name}-${index}`);
    const podEnv = Object.fromEntries(
      spec.runner.env.filter(({ value }) => value).map(({ name, value }) => [name, inPod(value)]),
    );
    const segment = [
      `--execution-segment=${edges[index - 1]}:${edges[index]}`,
      `--execution-segment-sequence=${edges.join()}`,
    ];
    const tags = ['--tag', `instance_id=${index}`, '--tag', `testrun_name=${metadata.name}`];
    const running = execa({
      env: { ...podEnv, ...secret.stringData },
      timeout: 90_000,
    })`${command} run --quiet ${segment} ${args} ${script} --address=${address} --paused ${tags}`;
    pods.push({ running, status: `http://${address}/v1/status` });
  }
  for (const { status } of pods) await vi.waitFor(() => fetch(status), { timeout: 60_000, interval: 200 });
  const body = JSON.stringify({ data: { type: 'status', id: 'default', attributes: { paused: false } } });
  await Promise.all(pods.map(({ status }) => fetch(status, { method: 'PATCH', body })));
  await Promise.all(pods.map(({ running }) => running));
}

test("the pods' files become one run, and a missing pod makes it inconclusive", async () => {
  const { cwd, seen } = await shop();
  const job = await writeJob(cwd);
  expect(job.text).not.toMatch(/the-api-token|the-sale-key/);
  await runPods(cwd, job);
  expect(seen.map(({ url }) => url).sort()).toEqual(
    ['/restock', ...Array.from({ length: 60 }, (_, user) => `/${user}`)].sort(),
  );
  expect(seen.at(-1).headers).toMatchObject({ authorization: 'the-api-token', 'x-key': 'the-sale-key' });

  const logs = readdirSync(cwd).filter((name) => name.endsWith('.log'));
  const whole = await stampedeJson(['k8s', 'collect', 'k8s-job', '.'], { cwd });
  expect(whole.json.summary).toMatchObject({ users: 60, servedShare: 1 });
  expect(whole.json.generators.map(({ finished }) => finished)).toEqual([true, true, true]);

  const partial = await stampedeJson(['k8s', 'collect', 'k8s-job', ...logs.slice(1)], { cwd });
  expect(partial.exitCode).toBe(3);
  expect(partial.json.findings.map(({ name }) => name)).toContain('generators finished');
  expect((await stampede(['k8s', 'collect', 'k8s-job', logs[0], logs[0]], { cwd })).stderr).toContain(
    'repeats samples',
  );
});

test.skipIf(!process.env.STAMPEDE_TEST_DATA)(
  "the TestRun fits the operator's schema, with no unknown field",
  async () => {
    const crd = parse(readFileSync(join(process.env.STAMPEDE_TEST_DATA, 'k6-testrun-crd.yaml'), 'utf8'));
    // The schema itself lets misspelt fields through.
    const closed = JSON.parse(JSON.stringify(crd.spec.versions[0].schema.openAPIV3Schema), (key, value) =>
      key !== 'properties' && value?.properties ? { additionalProperties: false, ...value } : value,
    );
    const isValid = new Ajv({ strict: false, validateFormats: false }).compile(closed);
    const { testRun } = await writeJob((await shop()).cwd);
    expect(isValid(testRun), JSON.stringify(isValid.errors)).toBe(true);
    expect(testRun).toMatchObject({
      apiVersion: `${crd.spec.group}/${crd.spec.versions[0].name}`,
      spec: { parallelism: PODS },
    });
    expect(isValid({ ...testRun, spec: { ...testRun.spec, paralelism: 3 } })).toBe(false);
  },
);

test('a bundle runs under a plain `k6 run`, whose thresholds are the SLO', async () => {
  const { cwd, config, seen } = await shop();
  const { command } = await findK6();
  const plainRun = async (slo) => {
    writeConfig(cwd, { ...config, traffic: evenly(20, '500ms'), slo });
    writeFileSync(join(cwd, 'sale.js'), (await stampede(['bundle', 'stampede.yaml'], { cwd })).stdout);
    return (await execa({ cwd, env: { ...env, ...QUIET_K6 }, reject: false })`${command} run --address= sale.js`)
      .exitCode;
  };
  expect(await plainRun({ p99: '10s' })).toBe(0);
  expect(seen).toHaveLength(11);
  expect(await plainRun({ p99: '1us' })).toBe(99);
});
