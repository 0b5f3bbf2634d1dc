// k6's three summaries: --summary-export, the data given to handleSummary, and the versioned one of k6 1.5.
// Only metrics are read. The rest, such as setup_data, may hold tokens.
import * as z from 'zod';
import { UsageError } from '../../core/errors.ts';
import { type Figures, PERCENTILES } from '../../core/summary.ts';
import type { Check } from '../../core/verdict.ts';
import { figuresOf, LATENCY_INCLUDES_FAILURES, latencyOf } from '../figures.ts';
import { redact, stepName } from '../labels.ts';
import type { Recording } from '../recording.ts';
import { decoded, type Text } from '../text.ts';

const MAX_SUMMARY_CHARS = 20_000_000;

const values = z.record(z.string(), z.unknown());
/** In --summary-export, true means that the threshold failed. */
const held = z.union([
  z.boolean().transform((failed) => !failed),
  z.object({ ok: z.boolean() }).transform(({ ok }) => ok),
]);
const metricSchema = z
  .looseObject({ values: values.optional(), thresholds: z.record(z.string(), held).nullish() })
  .transform(({ values, thresholds, ...flat }) => ({ values: values ?? flat, thresholds: thresholds ?? {} }));
const summarySchema = z.object({
  metrics: z.record(z.string(), metricSchema).optional(),
  state: z.object({ testRunDurationMs: z.number().optional() }).optional(),
  config: z.object({ duration: z.number().optional() }).optional(),
  results: z
    .object({
      metrics: z.array(z.object({ name: z.string(), values })),
      checks: z.object({ results: z.array(z.object({ fails: z.number() })).nullish() }).nullish(),
    })
    .optional(),
});

type Metrics = Map<string, z.output<typeof metricSchema>>;

function figure(metrics: Metrics, metric: string, ...keys: string[]): number | null {
  const value = keys.map((key) => metrics.get(metric)?.values[key]).find((found) => found !== undefined) ?? null;
  if (value === null || (typeof value === 'number' && value >= 0)) return value;
  throw new UsageError(`${keys[0]} of ${redact(metric)} is not a number of 0 or more. Import the file as k6 wrote it`);
}

/** `filter` is '' for the whole run, or a sub-metric's tags such as `{name:buy}`. */
function figuresFor(metrics: Metrics, filter: string, spanMs: number | null): Figures {
  const [reqs, failed, duration] = [`http_reqs${filter}`, `http_req_failed${filter}`, `http_req_duration${filter}`];
  // http_req_failed is a rate of failing, so its "passes" are the failed requests.
  const errors = figure(metrics, failed, 'passes', 'matches');
  const rest = figure(metrics, failed, 'fails');
  const judged = errors === null || rest === null ? figure(metrics, failed, 'total') : errors + rest;
  const requests = figure(metrics, reqs, 'count') ?? figure(metrics, duration, 'count') ?? judged ?? 0;
  const served = `${duration}{expected_response:true}`;
  const trend = metrics.has(served) && errors !== 0 ? served : duration;
  const latencyMs = latencyOf((name) => {
    if (name === 'mean' || name === 'max') return figure(metrics, trend, name === 'mean' ? 'avg' : 'max');
    return figure(metrics, trend, `p(${PERCENTILES[name]})`, name === 'p50' ? 'med' : name);
  });
  const perSecond = figure(metrics, reqs, 'rate') ?? (spanMs ? (requests * 1000) / spanMs : null);
  if (errors !== null && errors > requests) throw new UsageError('it counts more failed requests than requests');
  return figuresOf(requests, judged === 0 ? null : errors, perSecond, latencyMs);
}

function thresholdChecks(metrics: Metrics): Check[] {
  return [...metrics].flatMap(([metric, { thresholds }]) =>
    Object.entries(thresholds).map(([rule, ok]): Check => {
      const check = { kind: 'objective', name: `threshold ${redact(metric)} ${rule}` } as const;
      if (!ok) return { ...check, verdict: 'fail', message: `k6's threshold ${rule} on ${redact(metric)} failed.` };
      // k6 takes a duration with no samples as 0, which is under any limit.
      const isEmpty = /^\w*duration\b/.test(metric) && rule.includes('<') && figure(metrics, metric, 'max') === 0;
      return isEmpty
        ? {
            ...check,
            verdict: 'inconclusive',
            message: 'k6 passed it with no time measured. Check its tags and the errors.',
          }
        : { ...check, verdict: 'pass', message: 'It held in k6.' };
    }),
  );
}

async function parse(text: Text): Promise<z.output<typeof summarySchema>> {
  let json = '';
  for await (const chunk of decoded(text))
    if ((json += chunk).length > MAX_SUMMARY_CHARS) throw new UsageError('it is past the limit of 20 MB for a summary');
  let data: unknown;
  try {
    data = JSON.parse(json);
  } catch {
    // The parser's message quotes the file, which may hold a token.
    throw new UsageError('it is not valid JSON. Was it cut short or edited? Import the file as k6 wrote it');
  }
  const { data: summary, error } = summarySchema.safeParse(data);
  if (summary?.metrics ?? summary?.results) return summary;
  const where = redact(z.core.toDotPath(error?.issues[0]?.path ?? ['metrics']));
  throw new UsageError(`it is JSON, but not a k6 summary: ${where} is missing or not as k6 writes it`);
}

export async function readK6Summary(text: Text, recording: Recording): Promise<boolean> {
  const { metrics: byName, results, state, config } = await parse(text);
  const metrics: Metrics = new Map(Object.entries(byName ?? {}));
  for (const { name, values } of results?.metrics ?? []) metrics.set(name, { values, thresholds: {} });

  const statedSpanMs = state?.testRunDurationMs ?? (config?.duration === undefined ? null : config.duration * 1000);
  const total = figuresFor(metrics, '', statedSpanMs);
  const spanMs = statedSpanMs ?? (total.requestsPerSecond ? (total.requests * 1000) / total.requestsPerSecond : null);
  const steps = [...metrics.keys()]
    .flatMap((metric) => /^http_req_duration\{name:(.+)\}$/.exec(metric)?.[1] ?? [])
    .map((name) => [stepName(name), figuresFor(metrics, `{name:${name}}`, spanMs)] as const)
    .filter(([, figures]) => figures.requests > 0);
  recording.summary = { ...total, steps: Object.fromEntries(steps), spanMs };

  recording.checks.push(...thresholdChecks(metrics));
  recording.k6.iterations = figure(metrics, 'iterations', 'count') ?? 0;
  recording.k6.dropped = figure(metrics, 'dropped_iterations', 'count') ?? 0;
  recording.k6.failedChecks =
    figure(metrics, 'checks', 'fails') ?? (results?.checks?.results ?? []).reduce((sum, { fails }) => sum + fails, 0);
  recording.unchecked.add("Time spent connecting: a k6 summary's request duration leaves it out.");
  if (results) recording.unchecked.add("The script's thresholds: this summary format does not say whether they held.");
  if (total.errors && !metrics.has('http_req_duration{expected_response:true}') && total.errors < total.requests)
    recording.unchecked.add(LATENCY_INCLUDES_FAILURES);
  return true;
}
