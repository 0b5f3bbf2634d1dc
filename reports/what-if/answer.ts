// What the worker computes: the same calls as `stampede simulate` and `stampede plan`, on the changed file.
import { type Plan, plan } from '../../capacity/plan.ts';
import { simulate } from '../../capacity/simulate.ts';
import { type ConfigInput, fileSchema } from '../../core/config/file.ts';
import { validate } from '../../core/config/parse.ts';
import { messageOf } from '../../core/errors.ts';
import { plural } from '../../core/format.ts';
import type { Verdict } from '../../core/verdict.ts';
import type { Answer, Chart } from '../document.ts';
import { headlineOf, servedAnswer, speedAnswer } from '../run/answers.ts';
import { latencyChart, loadChart } from '../run/charts.ts';

/** Each step of the work adds to it. */
export interface Reply {
  simulated?: { verdict: Verdict; headline: string; answers: Answer[]; charts: Chart[] };
  /** The counts needed. They come second, since they take many simulations. */
  planned?: string;
  error?: string;
}

function describeCounts({ recommended, bottleneck }: Plan): string {
  if (!recommended) return `no number of servers is enough. The limit is ${bottleneck}.`;
  const { appServers, redisNodes } = recommended;
  const counts = [
    appServers && plural(appServers, 'application server'),
    redisNodes && plural(redisNodes, 'Redis node'),
  ];
  const limit = bottleneck ? ` The most used resource is ${bottleneck}.` : '';
  return `${counts.filter(Boolean).join(' and ') || 'nothing to size'}, headroom and spares included.${limit}`;
}

export function* replies(file: ConfigInput): Generator<Reply> {
  try {
    const config = validate(fileSchema, file);
    const run = simulate(config);
    const answers = [servedAnswer(run), speedAnswer(run, undefined)];
    const charts = [loadChart(run.timeline, []), latencyChart(run.timeline, [], config.slo)];
    yield { simulated: { verdict: run.verdict, headline: headlineOf(run), answers, charts } };
    yield { planned: describeCounts(plan(config)) };
  } catch (error) {
    yield { error: messageOf(error) };
  }
}
