// The first screen of a sizing report.
import { describeCounts } from '../../capacity/bounds.ts';
import type { Plan } from '../../capacity/plan.ts';
import { type Resource, RESOURCES } from '../../capacity/resources.ts';
import { formatCount, formatMs, formatNumber, formatShare, plural } from '../../core/format.ts';
import type { Answer } from '../document.ts';

const ODDS_SAMPLING_ERROR = 0.05;

export const percent = (share: number): string => (share < 0.01 ? formatShare(share) : `${formatCount(share * 100)}%`);
export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Odds come from a thousand samples, so they never claim certainty. */
export const formatOdds = (odds: number): string => (odds > 0.99 ? 'over 99%' : `${Math.round(odds * 100)}%`);

export function formatMoney(amount: number, currency: string): string {
  const figure = amount >= 1000 ? formatCount(amount) : String(Number(amount.toFixed(2)));
  return currency.length === 1 ? `${currency}${figure}` : `${figure} ${currency}`.trim();
}

export function describeOption({ changes }: Plan['options'][number]): string {
  return changes
    .map(({ text }, index) => (index > 0 ? text.charAt(0).toLowerCase() + text.slice(1) : text))
    .join(', and ');
}

function leftOut({ unsizedTiers }: Plan): string {
  if (unsizedTiers.length === 0) return '';
  return ` ${unsizedTiers.join(' and ')} ${unsizedTiers.length > 1 ? 'were' : 'was'} not sized.`;
}

export function planHeadline(plan: Plan): string {
  const { recommended, obstacle, uncertainty, basis, peak, conditions } = plan;
  const rate = `${formatNumber(peak.requestsPerSecond)} requests/s`;
  if (!recommended) {
    const cause =
      obstacle?.kind === 'latency' ? 'the time that one request takes' : RESOURCES[obstacle!.resource].words;
    return `No number of servers works at ${rate}: the limit is ${cause}.${leftOut(plan)}`;
  }
  const { low = 0, high = 0 } = uncertainty?.appServers ?? {};
  const range = low < high && recommended.appServers ? ` (range ${formatCount(low)} to ${formatCount(high)})` : '';
  const counts = describeCounts(recommended).replace(/servers?/, `$&${range}`) || 'The database is enough';
  const isCautious = !uncertainty || uncertainty.odds > plan.planning.confidence - ODDS_SAMPLING_ERROR;
  const estimate = isCautious
    ? 'A cautious estimate: '
    : `An estimate, with odds of only ${formatOdds(uncertainty.odds)}: `;
  const lead = basis === 'estimate' || !isCautious ? estimate : '';
  const provided = conditions.length > 0 ? `, once ${plural(conditions.length, 'change is', 'changes are')} made` : '';
  return `${lead}${counts} for a peak of ${rate}${provided}.${leftOut(plan)}`;
}

function countAnswer({ recommended, obstacle, minimum, forUtilization, planning, redis, cost }: Plan): Answer {
  const question = 'How many servers?';
  if (!recommended) return { question, answer: 'No count works', detail: obstacle?.reason ?? '' };
  const details = [
    recommended.appServers &&
      `${formatCount(minimum.appServers)} would meet the SLO, ${formatCount(forUtilization.appServers)} stay under ` +
        `${formatShare(planning.maxUtilization)} use, and the larger gets ${plural(planning.spares, 'spare')}.`,
    redis && `Redis: ${plural(redis.masters, 'master')} and ${plural(redis.replicas, 'replica')}.`,
    cost && `${formatMoney(cost.total, cost.currency)} per ${cost.per}.`,
  ];
  const answer = recommended.appServers ? plural(recommended.appServers, 'server') : 'Not sized';
  return { question, answer, detail: details.filter(Boolean).join(' ') };
}

function holdAnswer({ prediction, conditions, uses }: Plan): Answer {
  const yes = uses.some(({ utilization }) => utilization > 1) ? 'Yes, if the peak is no longer' : 'Yes';
  const { servedShare, latencyMs } = prediction.summary;
  const provided =
    conditions.length > 0 ? `Only if ${new Intl.ListFormat('en').format(conditions.map(({ short }) => short))}. ` : '';
  return {
    question: 'Will it hold?',
    answer: prediction.verdict === 'fail' ? 'No' : conditions.length > 0 ? 'With changes' : yes,
    detail: `${provided}Simulated: ${formatShare(servedShare)} served, 99% within ${formatMs(latencyMs.p99)}.`,
  };
}

function bottleneckAnswer({ bottleneck, nextBottleneck, uses, conditions, obstacle }: Plan): Answer[] {
  if (!bottleneck) return [];
  const question = 'What runs out first?';
  if (obstacle?.kind === 'latency') return [{ question, answer: 'Time', detail: 'No resource is short.' }];
  const stateOf = (resource: Resource): string => {
    const use = uses.find((each) => each.resource === resource);
    if (!use || conditions.some((each) => each.resource === resource)) return 'over its limit unless it is changed';
    return `${percent(use.utilization)} used`;
  };
  const next = nextBottleneck ? ` Next: ${RESOURCES[nextBottleneck].words}, ${stateOf(nextBottleneck)}.` : '';
  const detail = `${bottleneck} is ${stateOf(bottleneck)}.${next}`;
  return [{ question, answer: capitalized(RESOURCES[bottleneck].words), detail }];
}

function sureAnswer({ basis, uncertainty, system, inputs }: Plan): Answer {
  const guesses = inputs.filter(({ source }) => source === 'assumed').length;
  const grounds = {
    measured: `Going by ${system}.`,
    configured: `Going by ${system}. \`calibrate\` would measure the costs.`,
    estimate: `It rests on ${plural(guesses, 'assumed figure')}.`,
  }[basis];
  const odds = uncertainty ? ` The odds that it is enough are ${formatOdds(uncertainty.odds)}.` : '';
  const answer = { measured: 'Measured', configured: 'Not measured', estimate: 'An estimate' }[basis];
  return { question: 'How sure is that?', answer, detail: grounds + odds };
}

function questionsAnswer({ uncertainty }: Plan): Answer[] {
  if (!uncertainty?.questions.length) return [];
  const { questions } = uncertainty;
  const detail = questions.map(({ question }) => question).join(' ');
  return [
    { question: 'What would narrow it most?', answer: `Knowing ${questions[0]!.key.replace(/.*\./, '')}`, detail },
  ];
}

function optionAnswer({ recommended, options: [best] }: Plan): Answer[] {
  const question = recommended ? 'What would save servers?' : 'What would work?';
  if (!best)
    return recommended
      ? []
      : [{ question, answer: 'Less traffic, or a looser SLO', detail: 'No change that was tried was enough.' }];
  const answer = best.changes.map(({ key, shown }) => `${key.replace(/.*\./, '')} ${shown}`).join(', ');
  return [{ question, answer, detail: `${describeOption(best)}. Then it takes ${describeCounts(best.recommended)}.` }];
}

export function planAnswers(plan: Plan): Answer[] {
  const questions = questionsAnswer(plan);
  return [
    countAnswer(plan),
    ...(plan.recommended ? [holdAnswer(plan)] : []),
    ...bottleneckAnswer(plan),
    sureAnswer(plan),
    ...questions,
    ...optionAnswer(plan),
  ];
}
