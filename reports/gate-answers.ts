// The first screen of a gate's report.
import { formatRatio } from '../analysis/regression/change.ts';
import type { GateResult } from '../analysis/regression/gate.ts';
import { ENOUGH_RUNS } from '../core/config/gate.ts';
import { formatCount, plural } from '../core/format.ts';
import type { Check, Verdict } from '../core/verdict.ts';
import type { Answer } from './document.ts';
import { worstFirst } from './text.ts';

const NAMES_SHOWN = 3;

const STAGES: { kind: Check['kind']; question: string; words: Record<Verdict, string> }[] = [
  { kind: 'validity', question: 'Is the evidence valid?', words: { pass: 'Yes', fail: 'No', inconclusive: 'No' } },
  {
    kind: 'audit',
    question: 'Does the stock add up?',
    words: { pass: 'Yes', fail: 'No', inconclusive: 'Cannot tell' },
  },
  {
    kind: 'objective',
    question: 'Do the limits hold?',
    words: { pass: 'Yes', fail: 'No', inconclusive: 'Cannot tell' },
  },
  {
    kind: 'regression',
    question: 'Is there a regression?',
    words: { pass: 'None shown', fail: 'Yes', inconclusive: 'Cannot tell' },
  },
];

function firstSentence(text: string): string {
  return /^.*?\.(?= [A-Z]|$)/s.exec(text)?.[0] ?? text;
}

export function headlineOf({ verdict, findings, baselineRuns }: GateResult, servers: Check | undefined): string {
  if (verdict === 'pass')
    return baselineRuns > 0 ? 'The limits hold, and no regression was shown.' : 'The limits hold.';
  const first = findings.find((check) => check.verdict === verdict);
  const deciding = first?.kind === 'regression' && servers?.verdict === 'fail' ? servers : first;
  return firstSentence(deciding?.message ?? 'Nothing was checked.');
}

function stageAnswers({ checks, changes }: GateResult, servers: Check | undefined): Answer[] {
  const describe = (check: Check): string => {
    const change = changes.find((each) => each.check === check);
    return change ? `${change.metric.name} ${formatRatio(change.ratio)}` : check.name;
  };
  return STAGES.flatMap(({ kind, question, words }) => {
    const ofStage = worstFirst(checks.filter((check) => check.kind === kind && check !== servers));
    const verdict = ofStage[0]?.verdict;
    if (!verdict) return [];
    const names = ofStage
      .filter((check) => check.verdict === verdict)
      .slice(0, NAMES_SHOWN)
      .map(describe);
    return { question, answer: words[verdict], verdict, ...(verdict !== 'pass' && { detail: names.join(', ') }) };
  });
}

export function answersOf(result: GateResult, servers: Check | undefined): Answer[] {
  const answers = stageAnswers(result, servers);
  if (servers) {
    const { value = null, verdict } = servers;
    answers.push({ question: 'How many servers?', answer: `${formatCount(value)} at launch`, verdict });
  }
  if (result.baselineRuns > 0) {
    const runs = Math.min(result.baselineRuns, result.candidates.length);
    const advice = runs < ENOUGH_RUNS && { detail: `It takes about ${ENOUGH_RUNS} to catch a change of 10%.` };
    answers.push({ question: 'How sure are we?', answer: `${plural(runs, 'run')} a side`, ...advice });
  }
  return answers;
}
