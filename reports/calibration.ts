import type { Calibration } from '../capacity/fit/calibration.ts';
import type { Figure } from '../capacity/fit/figures.ts';
import { intervalOf } from '../capacity/fit/system-section.ts';
import { MIN_USL_POINTS, uslThroughput } from '../capacity/fit/usl.ts';
import { formatInput } from '../capacity/inputs.ts';
import { formatMs, formatNumber, formatShare, plural } from '../core/format.ts';
import type { Answer, Block, Report, Section, Table } from './document.ts';

const CURVE_POINTS = 40;
const QUESTIONS = {
  'app.serviceTime': 'Time on a thread',
  'app.cpuPerRequest': 'CPU for each request',
  'redis.opsPerSecond': 'One Redis node can do',
  'mysql.lockHoldTime': 'Time on the hot row',
};

function intervalText(figure: Figure): string {
  return (intervalOf(figure) ?? []).map((end) => formatInput(end, figure.unit)).join(' to ');
}

function answersOf({ figures }: Calibration): Answer[] {
  return Object.entries(QUESTIONS).flatMap(([path, question]): Answer[] => {
    const figure = figures.find((each) => each.path.join('.') === path);
    if (!figure) return [];
    const answer = formatInput(figure.value, figure.unit);
    return [{ question, answer, ...(figure.margin && { detail: `95% interval: ${intervalText(figure)}` }) }];
  });
}

function figuresTable({ figures }: Calibration): Table {
  return {
    type: 'table',
    columns: ['Input', 'Value', '95% interval', 'From'],
    rows: figures.map((figure) => [
      figure.path.join('.'),
      formatInput(figure.value, figure.unit),
      intervalText(figure),
      figure.method,
    ]),
  };
}

function stepsTable({ steps }: Calibration): Table {
  return {
    type: 'table',
    columns: ['Users/s', 'Served/s', 'Mean answer', 'At once', 'Busiest resource', 'Kept up'],
    rows: steps.map((step) => [
      formatNumber(step.usersPerSecond),
      formatNumber(step.servedPerSecond),
      formatMs(step.meanMs),
      formatNumber(step.concurrency),
      step.busiest ? `${step.busiest.resource} ${formatShare(Number(step.busiest.share.toPrecision(2)))}` : '',
      step.saturated ? 'no' : 'yes',
    ]),
  };
}

function scalingBlocks({ scaling, steps }: Calibration): Block[] {
  if (!scaling)
    return [{ type: 'text', text: `The Universal Scalability Law needs ${MIN_USL_POINTS} different loads.` }];
  const { peak, standardErrors } = scaling;
  const term = (name: 'alpha' | 'beta'): string =>
    `${formatNumber(scaling[name])} (standard error ${formatNumber(standardErrors[name])})`;
  const top = peak
    ? `It peaks at ${formatNumber(peak.perSecond)} requests/s with ${formatNumber(peak.concurrency)} at once` +
      (peak.extrapolated ? ', which is past twice the measured range: do not plan on it.' : '.')
    : 'It shows no peak.';
  const widest = Math.max(...steps.map((step) => step.concurrency));
  const curve = Array.from({ length: CURVE_POINTS + 1 }, (_, i) => (widest * i) / CURVE_POINTS);
  return [
    {
      type: 'text',
      text: `The Universal Scalability Law fits with contention ${term('alpha')} and coherency ${term('beta')}. ${top}`,
    },
    {
      type: 'chart',
      title: 'Throughput against concurrency',
      x: { label: 'requests at once' },
      yLabel: 'requests/s',
      series: [
        { name: 'measured', style: 'points', points: steps.map((step) => [step.concurrency, step.servedPerSecond]) },
        { name: 'the law', style: 'dashed', points: curve.map((n) => [n, uslThroughput(scaling, n)]) },
      ],
    },
  ];
}

export function calibrationSections(calibration: Calibration): Section[] {
  const { notes } = calibration;
  return [
    { title: 'Calibrated inputs', blocks: [figuresTable(calibration)] },
    { title: 'Steps of load', blocks: [stepsTable(calibration), ...scalingBlocks(calibration)] },
    ...(notes.length > 0 ? [{ title: 'Limits of this calibration', blocks: [{ type: 'list', items: notes }] }] : []),
  ] as Section[];
}

/** `replaced` is what the file held before, by path. */
export function calibrationReport(
  calibration: Calibration & { file: string; replaced: Record<string, unknown> },
): Report {
  const { file, replaced, figures, system } = calibration;
  const measured = figures.filter((figure) => figure.source === 'measured').length;
  const lines = Object.entries(replaced).map(([path, value]) => `${path}: ${JSON.stringify(value)}`);
  const before: Section = { title: 'What the file held before', blocks: [{ type: 'code', text: lines.join('\n') }] };
  return {
    title: 'Calibration',
    subtitle: [system.name, system.machine].filter(Boolean).join(' · '),
    headline: `Measured ${plural(measured, 'input')}, and wrote the system section of ${file}.`,
    answers: answersOf(calibration),
    sections: [...calibrationSections(calibration), ...(lines.length > 0 ? [before] : [])],
  };
}
