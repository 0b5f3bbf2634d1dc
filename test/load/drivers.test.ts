import { readFileSync, writeFileSync } from 'node:fs';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { configFrom } from '../../workflows/config.ts';
import { runLoad } from '../../workflows/run.ts';
import { scratch } from '../support/cli.ts';
import { evenly, recordsOf, serve } from '../support/http.ts';

function play(driver, url, input, options = {}) {
  const config = configFrom({ target: { url }, traffic: evenly(10, '300ms'), ...input });
  return runLoad(config, { driver, outDir: join(scratch(), 'run'), ...options });
}
const journey = (...steps) => ({ journeys: [{ name: 'user', steps }] });
const counts = (figures) =>
  Object.fromEntries(Object.entries(figures.outcomes).map(([name, { count }]) => [name, count]));

describe.each(['node', 'k6'])('%s driver', (driver) => {
  test("carries cookies, extracted values and the user's text from step to step", async () => {
    const elsewhere = await serve((_, response) => response.end());
    const { url, seen } = await serve(({ url: path, body }, response) => {
      if (path === '/shop/login') {
        const id = JSON.parse(body).id;
        response.setHeader('set-cookie', [`sid=s${id}; Path=/`, 'gone=1; Path=/', 'other=1; Path=/elsewhere']);
        response.setHeader('content-encoding', 'gzip').setHeader('location', `/shop/next/${id}`);
        return response.end(gzipSync(`{"data":{"items":[{"id":900719925474099${id}123}],"note":"a/b?\\"c\\" 秒杀"}}`));
      }
      if (path.startsWith('/shop/next')) return response.setHeader('set-cookie', 'gone=; Path=/; Max-Age=0').end();
      if (path.startsWith('/shop/away')) return response.writeHead(307, { location: elsewhere.url }).end();
      response.end();
    });
    const run = await play(
      driver,
      `${url}/shop/`,
      journey(
        {
          name: 'login',
          method: 'post',
          path: '/login',
          json: { id: '{{user}}' },
          headers: { 'Accept-Encoding': 'gzip' },
          extract: { big: 'data.items[0].id', note: '$.data.note', next: 'header:Location' },
        },
        { name: 'follow', path: '{{next}}' },
        {
          name: 'use',
          method: 'POST',
          path: '/用/{{ note }}',
          headers: { 'x-big': '{{big}}', 'x-note': '{{note}}' },
          form: { note: '{{note}}' },
        },
        { name: 'redirected', path: '/away' },
      ),
    );

    const used = seen.find(({ headers }) => headers['x-big'] === '9007199254740991123');
    expect(used.headers.cookie).toBe('sid=s1');
    expect(decodeURIComponent(used.url)).toBe('/shop/用/a/b?"c" 秒杀');
    expect(used.url).not.toContain('?');
    expect(Buffer.from(used.headers['x-note'], 'latin1').toString()).toBe('a/b?"c" 秒杀');
    expect(new URLSearchParams(used.body).get('note')).toBe('a/b?"c" 秒杀');
    expect(seen.filter((request) => request.url === '/shop/login').map(({ headers }) => headers.cookie)).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(seen.find((request) => request.url === '/shop/next/2').headers.cookie).toBe('sid=s2; gone=1');
    expect(counts(run.summary.steps.redirected)).toEqual({ http_307: 3 });
    expect(elsewhere.seen).toEqual([]);
  });

  test('retries timeouts, resets, 429 and 5xx, and times the step from when it was due', async () => {
    const tries = new Map();
    const { url } = await serve(({ url: path }, response) => {
      tries.set(path, (tries.get(path) ?? 0) + 1);
      if (tries.get(path) > 1) return response.end();
      const fail = [
        () => {},
        () => response.destroy(),
        ...[429, 503, 404].map((status) => () => response.writeHead(status).end()),
      ];
      fail[Number(path.slice(1))]();
    });
    const client = { connection: 'close', timeout: '1s', retries: 1, backoff: '200ms' };
    const run = await play(driver, url, {
      client,
      traffic: evenly(10, '500ms'),
      ...journey({ name: 'get', path: '/{{user}}' }),
    });
    const { samples } = recordsOf(run.dir);
    const outcomesOf = (user) => samples.filter((sample) => sample.user === user).map((sample) => sample.outcome);
    expect([0, 1, 2, 3, 4].map(outcomesOf)).toEqual([
      ['timeout', 'ok'],
      ['connection_error', 'ok'],
      ['http_429', 'ok'],
      ['http_503', 'ok'],
      ['http_404'],
    ]);
    expect(run.summary).toMatchObject({ users: 5, requests: 9, errors: 5, servedShare: 0.8 });
    expect(run.summary.latencyMs.max).toBeGreaterThan(1190);
  });

  test('shows a p99 near 2 s when the server freezes for 2 s', async () => {
    let firstMs;
    const { url } = await serve(async (_, response) => {
      const elapsedMs = performance.now() - (firstMs ??= performance.now());
      if (elapsedMs > 1000 && elapsedMs < 3000) await sleep(3000 - elapsedMs);
      response.end();
    });
    const duration = process.env.STAMPEDE_TEST_FULL ? '10s' : '4s';
    const { summary } = await play(driver, url, {
      traffic: evenly(40, duration),
      ...journey({ name: 'get', path: '/' }),
    });
    expect(summary.servedShare).toBe(1);
    expect(summary.latencyMs.p99).toBeGreaterThan(1800);
    expect(summary.latencyMs.p99).toBeLessThan(2600);
  });

  test('checks certificates unless told not to', async () => {
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratch(), name));
    await execa`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout ${key} -out ${cert}`;
    const server = await serve(
      (_, response) => response.end(),
      createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }),
    );
    const url = server.url.replace('http', 'https');
    const get = journey({ name: 'get', path: '/' });
    expect(counts((await play(driver, url, get)).summary)).toEqual({ connection_error: 3 });
    expect(counts((await play(driver, url, { ...get, target: { url, insecure: true } })).summary)).toEqual({ ok: 3 });
  });

  test('is inconclusive when a script throws, and keeps the secret in its error out of the log', async () => {
    const { url } = await serve((_, response) => response.end());
    const script = join(scratch(), 'journey.ts');
    writeFileSync(
      script,
      `import { defineJourney } from 'stampede';
      export default defineJourney({ name: 'j', env: ['SHORT_SECRET'], async play(user) {
        await Promise.all([user.send({ name: 'a', path: '/a' }), user.send({ name: 'b', path: '/b' })]);
        if (user.number === 1) throw new Error('bad ' + user.env.SHORT_SECRET + user.env.HOME);
      } });`,
    );
    process.env.SHORT_SECRET = 'hunter2';
    const said = [];
    const run = await play(driver, url, { script }, { progress: { say: (line) => said.push(line), update() {} } });
    expect(run.verdict).toBe('inconclusive');
    expect(run.findings.map(({ name }) => name)).toContain('journeys ran');
    expect(run.summary.requests).toBe(6);
    expect(said).toContain('A journey threw. j: bad ***undefined');
  });
});

test('the same scenario and seed give the same users on both drivers', async () => {
  const { url, seen } = await serve(({ url: path }, response) => response.end(path));
  const { journeys } = configFrom({ scenario: 'flash-sale' });
  const input = {
    seed: 7,
    traffic: { stages: [{ from: 10, to: 60, duration: '2s' }] },
    journeys: journeys.map(({ name, weight }) => ({
      name,
      weight,
      steps: [{ name: 'look', path: '/{{user}}/{{random(1, 1000000)}}', think: { min: '0ms', max: '300ms' } }],
    })),
  };
  const played = async (driver, seed) => {
    const { users, samples } = recordsOf((await play(driver, url, { ...input, seed })).dir);
    const dueOf = new Map(samples.map(({ user, dueMs }) => [user, dueMs.toFixed(3)]));
    return {
      paths: seen
        .splice(0)
        .map((request) => request.url)
        .sort(),
      users: users.map((end) => [end.user, end.journey, end.dueMs.toFixed(3), dueOf.get(end.user)]),
    };
  };
  const node = await played('node', 7);
  expect(node.users.length).toBeGreaterThan(50);
  expect(await played('k6', 7)).toEqual(node);
  expect(await played('node', 8)).not.toEqual(node);
});

test.each(['k6', 'node'])(
  'three %s generators use every user once, and merge samples, not percentiles',
  async (driver) => {
    const { url, seen } = await serve(async ({ url: path }, response) => {
      await sleep(Number(path.slice(1)) % 30 === 0 ? 400 : 0);
      response.end();
    });
    const run = await play(
      driver,
      url,
      { traffic: evenly(60, '2s'), ...journey({ name: 'get', path: '/{{user}}' }) },
      { generators: 3 },
    );
    const everyUser = Array.from({ length: 120 }, (_, user) => user);
    expect(seen.map((request) => Number(request.url.slice(1))).sort((a, b) => a - b)).toEqual(everyUser);
    expect(run.manifest.generators.map(({ finished, cpuSeconds }) => finished && cpuSeconds > 0)).toEqual([
      true,
      true,
      true,
    ]);
    const pooled = recordsOf(run.dir)
      .samples.map(({ dueMs, endMs }) => endMs - dueMs)
      .sort((a, b) => a - b);
    for (const percent of [50, 95, 99]) {
      const exact = pooled[Math.ceil((percent * pooled.length) / 100) - 1];
      expect(Math.abs(run.summary.latencyMs[`p${percent}`] / exact - 1)).toBeLessThan(0.001);
    }
  },
);

test('connections are pooled, closed, or left open for each user', async () => {
  const portsIn = async (connection) => {
    const { url, seen } = await serve((_, response) => response.end());
    const steps = journey({ name: 'get', path: '/', repeat: { times: 2 } });
    await play('node', url, { client: { connection }, traffic: evenly(4, '1s'), ...steps });
    return new Set(seen.map(({ port }) => port)).size;
  };
  expect(await portsIn('pooled')).toBeLessThan(4);
  expect(await portsIn('keep-alive')).toBe(4);
  expect(await portsIn('close')).toBe(8);
});

test('k6 refuses a connection mode that it lacks, before sending anything', async () => {
  const { url, seen } = await serve((_, response) => response.end());
  const input = {
    client: { connection: 'keep-alive' },
    setup: [{ path: '/' }],
    ...journey({ name: 'get', path: '/' }),
  };
  await expect(play('k6', url, input)).rejects.toThrow(/keep-alive/);
  expect(seen).toEqual([]);
});

test('the Node driver reads long, chunked and close-delimited answers, from a host given by name', async () => {
  const padding = 'x'.repeat(300_000);
  const { url } = await serve(async ({ url: path }, response) => {
    if (path === '/1') return response.socket.end(`HTTP/1.0 200 OK\r\n\r\n{"padding":"${padding}","code":0}`);
    response.write(`{"padding":"${padding}`);
    await sleep(20);
    response.end('","code":0}');
  });
  const steps = journey({
    name: 'get',
    path: '/{{user}}',
    outcomes: { whole: { json: { code: 0 } } },
    repeat: { times: 2 },
  });
  expect(counts((await play('node', url.replace('127.0.0.1', 'localhost'), steps)).summary)).toEqual({ whole: 6 });
});
