import { describeCounts } from '../capacity/bounds.ts';
import type { Calibration } from '../capacity/fit/calibration.ts';
import type { Plan } from '../capacity/plan.ts';
import { RESOURCES } from '../capacity/resources.ts';
import type { Simulation } from '../capacity/simulate.ts';
import type { Config } from '../core/config/file.ts';
import type { Assessment } from '../core/evidence.ts';
import { formatCount, formatShare } from '../core/format.ts';
import type { Verdict } from '../core/verdict.ts';
import { calibrationSections } from './calibration.ts';
import type { Answer, Report } from './document.ts';
import { planSections } from './plan.ts';
import { capitalized, percent, planHeadline } from './plan/answers.ts';
import { runReport } from './run.ts';
import { withWhatIf } from './what-if/attach.ts';

export interface Rehearsal {
  /** The run's, unless no count can serve the peak. */
  verdict: Verdict;
  calibration: Calibration;
  /** Made from the calibration, before the run. */
  prediction: Simulation;
  run: Assessment & { dir: string };
  /** The same sale at the peak to size for. */
  sizing: Config;
  plan: Plan;
}

const OPEN_SECTIONS = ['What to provide', 'Headroom', 'Beside the rule of thumb', 'What would work'];
const RUN_WORDS = { pass: 'The sale held.', fail: 'The sale did not hold.', inconclusive: 'The run proved nothing.' };

type Judged = Pick<Assessment, 'verdict' | 'findings'>;

/** The count comes from the same model as the prediction, so it is in doubt when the run went the other way. */
export function doubtOfCount(prediction: Judged, run: Judged): string | undefined {
  const missesSlo = ({ findings }: Judged): boolean =>
    findings.some(({ kind, verdict }) => kind === 'objective' && verdict === 'fail');
  if (run.verdict === 'inconclusive' || missesSlo(prediction) === missesSlo(run)) return undefined;
  return missesSlo(run)
    ? 'The model expected the run to meet the SLO and it did not, so the count may be too low.'
    : 'The model expected the run to miss the SLO and it did not, so the count may be too high.';
}

/** The subtitle names the system and the machine. */
function countAnswer({ recommended, obstacle, ruleOfThumb, planning, peak }: Plan): Answer {
  const question = 'How many servers?';
  const rule = `The rule of thumb says ${describeCounts(ruleOfThumb)}.`;
  if (!recommended) return { question, answer: 'No count works', detail: `${obstacle?.reason} ${rule}` };
  const detail =
    `For ${formatCount(peak.requestsPerSecond)} requests/s, under ${formatShare(planning.maxUtilization)} use and ` +
    `with ${formatCount(planning.spares)} spare, as measured on the system and machine named above. ${rule}`;
  return { question, answer: describeCounts(recommended).replace('application ', ''), detail };
}

function bottleneckAnswers({ bottleneck, uses }: Plan): Answer[] {
  if (!bottleneck) return [];
  const use = uses.find(({ resource }) => resource === bottleneck);
  const detail = `The bottleneck is ${bottleneck}${use ? `, ${percent(use.utilization)} used at that peak` : ''}.`;
  return [{ question: 'What runs out first?', answer: capitalized(RESOURCES[bottleneck].words), detail }];
}

export function rehearsalReport({ verdict, run, plan, prediction, calibration, sizing }: Rehearsal): Report {
  const doubt = doubtOfCount(prediction, run);
  const doubts: Answer[] = doubt
    ? [{ question: 'Did the run bear the model out?', verdict: 'inconclusive', answer: 'No', detail: doubt }]
    : [];
  const report = runReport(run, {
    title: `Rehearsal: ${run.manifest.scenario.name}`,
    headline: `${RUN_WORDS[run.verdict]} ${planHeadline(plan)}`,
    answers: [countAnswer(plan), ...doubts, ...bottleneckAnswers(plan)],
    prediction,
  });
  // The page's time axis is the run's, so the plan's own simulated sale is left to the what-if controls.
  const planned = planSections(plan).filter(({ title }) => title !== 'Over time');
  const evidence = [...planned, ...calibrationSections(calibration)].map((section) => ({
    ...section,
    detail: true,
    folded: !OPEN_SECTIONS.includes(section.title),
  }));
  return withWhatIf({ ...report, verdict, sections: [...report.sections, ...evidence] }, sizing, plan);
}
