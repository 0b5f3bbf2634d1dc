// The first screen of a run's report, in plain words.
import type { Assessment } from '../../core/evidence.ts';
import { formatCount, formatMs, formatNumber, formatShare, plural } from '../../core/format.ts';
import type { Summary } from '../../core/summary.ts';
import type { Check, Verdict } from '../../core/verdict.ts';
import type { Answer } from '../document.ts';
import { worstFirst } from '../text.ts';
import { firstExhausted } from './signals.ts';
import type { Upturn } from './upturn.ts';

export function isSimulated({ manifest }: Assessment): boolean {
  return manifest.driver === 'simulator';
}

function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

/** The finding that decided the verdict. */
function decidingCheck({ verdict, findings }: Assessment): Check | undefined {
  const failures = findings.filter((check) => check.verdict === 'fail');
  if (verdict === 'fail') return failures.find(({ kind }) => kind === 'audit') ?? failures[0];
  return findings.find(({ kind }) => kind === 'validity') ?? findings[0];
}

function describeServed({ users, requests, servedShare }: Summary): string {
  const crowd = users === null ? plural(requests, 'request') : plural(users, 'user');
  if (servedShare === null) return `${crowd} measured`;
  return servedShare === 1 ? `all ${crowd} served` : `${formatShare(servedShare)} of ${crowd} served`;
}

export function headlineOf(assessment: Assessment): string {
  const { verdict, summary, audit, checks } = assessment;
  const holds = isSimulated(assessment) ? ['It should hold', 'It would not hold'] : ['It held', 'It did not hold'];
  if (verdict === 'pass') {
    const { p99 } = summary.latencyMs;
    const facts = [
      describeServed(summary),
      ...(p99 === null ? [] : [`99% of answers within ${formatMs(p99)}`]),
      ...(audit ? [`${formatCount(audit.unitsSold)} of ${plural(audit.stock, 'unit')} sold`] : []),
    ].join(', ');
    // With no objective, as in an import, nothing was held to anything.
    return checks.some(({ kind }) => kind === 'objective') ? `${holds[0]}: ${facts}.` : `A valid run: ${facts}.`;
  }
  const check = decidingCheck(assessment);
  const failure = check?.kind === 'audit' ? 'The sale went wrong' : holds[1];
  const lead = verdict === 'fail' ? failure : 'This run proves nothing either way';
  // The rest of a message is its remedy, which the findings give.
  return check ? `${lead}. ${sentence(check.message.replace(/(?<=\.) .*/s, ''))}` : `${lead}.`;
}

/** The worst verdict among the objectives of one unit. undefined where none was set. */
function objectiveVerdict(checks: Check[], unit: Check['unit']): Verdict | undefined {
  return worstFirst(checks.filter((check) => check.kind === 'objective' && check.unit === unit))[0]?.verdict;
}

export function servedAnswer({ summary, checks }: Assessment): Answer {
  const { users, requests, errors, servedShare, requestsPerSecond } = summary;
  const rate = requestsPerSecond === null ? '' : `, ${formatNumber(requestsPerSecond)} a second on average`;
  // A request that failed may have been served on a retry.
  const failed = errors === null ? '' : ` ${errors === 0 ? 'No request' : plural(errors, 'request')} failed.`;
  return {
    question: users === null ? 'Were requests served?' : 'Was everyone served?',
    verdict: objectiveVerdict(checks, 'share'),
    answer: servedShare === null ? 'Unavailable' : `${formatShare(servedShare)} served`,
    detail: `${plural(requests, 'request')}${users === null ? '' : ` from ${plural(users, 'user')}`}${rate}.${failed}`,
  };
}

export function speedAnswer({ summary: { latencyMs }, checks }: Assessment, upturn: Upturn | undefined): Answer {
  const question = 'How fast?';
  const tail = (['p99', 'p95', 'p90', 'mean'] as const).find((key) => latencyMs[key] !== null);
  if (!tail) return { question, answer: 'Unavailable', detail: 'No served step was timed.' };
  const missed = checks.find(({ kind, unit, verdict }) => kind === 'objective' && unit === 'ms' && verdict === 'fail');
  const details = [
    // Fast sold-out answers can hide slow purchases behind a good overall figure.
    missed?.name !== tail && missed?.message,
    latencyMs.p50 !== null && `Half took ${formatMs(latencyMs.p50)} or less.`,
    latencyMs.max !== null && `The slowest took ${formatMs(latencyMs.max)}.`,
    upturn && `Latency turned upward at ${formatNumber(upturn.timeMs / 1000)} s.`,
  ];
  return {
    question,
    verdict: objectiveVerdict(checks, 'ms'),
    answer: `${tail} ${formatMs(latencyMs[tail])}`,
    detail: details.filter(Boolean).join(' '),
  };
}

export function stockAnswer({ audit, checks, manifest }: Assessment): Answer | undefined {
  const question = 'Was the stock right?';
  if (!audit) {
    const isUnaudited = manifest.scenario.isSale && manifest.driver !== 'simulator';
    return isUnaudited ? { question, answer: 'Not checked', detail: 'No audit was set up.' } : undefined;
  }
  const findings = checks.filter(({ kind, verdict }) => kind === 'audit' && verdict !== 'pass');
  const verdict = worstFirst(findings)[0]?.verdict ?? 'pass';
  const word = { pass: 'Yes', fail: 'No', inconclusive: 'Not proven' }[verdict];
  const result = findings.length > 0 ? `See: ${findings.map(({ name }) => name).join(', ')}` : 'The audit passed';
  return {
    question,
    verdict,
    answer: `${word}, ${formatCount(audit.unitsSold)} sold`,
    detail: `${plural(audit.stock, 'unit')} on sale, ${plural(audit.orders, 'order')} for ${plural(audit.buyers, 'buyer')}. ${result}.`,
  };
}

export function exhaustedAnswer({ signals }: Assessment): Answer | undefined {
  const first = firstExhausted(signals);
  if (!first) return undefined;
  const detail = `It reached its limit of ${formatCount(first.limit)} at ${formatNumber(first.timeMs / 1000)} s.`;
  return { question: 'What breaks first?', answer: first.name, detail };
}

export function confidenceAnswer(assessment: Assessment): Answer {
  const { findings, unchecked, latenessMs } = assessment;
  const question = 'How sure are we?';
  const doubt = findings.find(({ kind }) => kind === 'validity');
  if (doubt) return { question, verdict: 'inconclusive', answer: 'Not sure', detail: sentence(doubt.message) };
  if (isSimulated(assessment))
    return { question, answer: 'A prediction', detail: "Simulated from the file's figures. No load was sent." };
  const details = [
    latenessMs
      ? `99% of requests left within ${formatMs(latenessMs.p99)} of their time.`
      : 'Whether the load kept to its schedule is unknown.',
    unchecked.length > 0 && `${plural(unchecked.length, 'thing')} went unchecked.`,
  ];
  return { question, answer: 'One measured run', detail: details.filter(Boolean).join(' ') };
}
