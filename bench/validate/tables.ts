import { readFile, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { format } from 'prettier';
import { formatCount, formatNumber } from '../../core/format.ts';
import { predictLimit } from './calibrated.ts';
import { compare, type Comparison, errorOf, isWithinTolerance, meanAbsoluteError, type Predictor } from './errors.ts';
import { type Measurements, readEarlierBursts, type Result } from './measurements.ts';

const PAGE = fileURLToPath(new URL('../../docs/validation.md', import.meta.url));
const KEYS = ['servedShare', 'p50Ms', 'p99Ms'] as const;
const PREDICTORS: [Predictor, string][] = [
  ['simulator', '**Stampede**'],
  ['rule', 'Rule of thumb'],
  ['formulaAtPeak', 'Steady state, at the peak rate'],
  ['formulaAtMean', 'Steady state, at the mean rate'],
];

function table(columns: string[], rows: (string | number)[][]): string {
  return [columns, columns.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function percent(share: number): string {
  return Math.abs(share) < 0.0995 ? (share * 100).toFixed(1) : formatCount(share * 100);
}

function signed(share: number): string {
  return percent(share)
    .replace(/^-(?=0\.0$)/, '')
    .replace(/^(?=.*[1-9])(?!-)/, '+');
}

function figures({ servedShare, p50Ms, p99Ms }: Result): string {
  return `${(servedShare * 100).toFixed(1)}% / ${formatCount(p50Ms)} / ${formatCount(p99Ms)}`;
}

function summaryTable(comparisons: Comparison[]): string {
  const rows = PREDICTORS.map(([predictor, label]) => {
    const [served = '', p50, p99] = KEYS.map((key) => percent(meanAbsoluteError(comparisons, predictor, key)));
    const within = comparisons.filter((each) => isWithinTolerance(each, predictor)).length;
    return [label, `${served} points`, `${p50}%`, `${p99}%`, `${within} of ${comparisons.length}`];
  });
  return table(['Mean absolute error', 'Served share', 'p50', 'p99', 'Cases within tolerance'], rows);
}

function casesTable(comparisons: Comparison[]): string {
  const errors = (each: Comparison, predictor: Predictor): string =>
    KEYS.map((key) => signed(errorOf(each, predictor, key)) + (key === 'servedShare' ? '' : '%')).join(' / ');
  const rows = comparisons.map((each) => [
    each.name + (each.measured.p99Ms < each.timeoutMs / 2 ? ' †' : ''),
    figures(each.measured),
    figures(each.predicted.simulator),
    errors(each, 'simulator') + (isWithinTolerance(each, 'simulator') ? '' : ' **miss**'),
    errors(each, 'rule'),
    errors(each, 'formulaAtPeak'),
  ]);
  return table(['Case', 'Measured', 'Predicted', "Stampede's error", "The rule's", "The formula's, at the peak"], rows);
}

async function calibratedTable({ calibrated }: Measurements): Promise<string> {
  const rows = calibrated.map(async (each) => {
    const { passRate, bottleneck } = await predictLimit(each);
    return [
      each.name,
      formatNumber(each.calibratedUpTo),
      formatNumber(passRate),
      `${formatNumber(each.passRate)} (${formatNumber(each.failRate)} fails)`,
      `${signed((passRate ?? NaN) / (each.passRate ?? NaN) - 1)}%`,
      `\`${bottleneck}\``,
      each.busiest ? `\`${each.busiest.resource}\`, ${percent(each.busiest.share)}%` : 'n/a',
    ];
  });
  const columns = [
    'Case',
    'Calibrated up to',
    'Predicted',
    'Measured',
    'Error',
    'Bottleneck',
    'Busiest when it failed',
  ];
  return table(columns, await Promise.all(rows));
}

function plansTable({ plans }: Measurements): string {
  const rows = plans.map(({ name, bottleneck, expected, realMinimum, verdict }) => [
    name,
    `\`${bottleneck}\``,
    ...[expected?.recommended ?? null, expected?.minimum ?? null, realMinimum].map(formatCount),
    verdict,
  ]);
  return table(['Plan', 'Bottleneck', 'Recommended', 'Simulated minimum', 'Real minimum', 'Verdict'], rows);
}

/** Rewrites each part of the page between `<!-- name -->` and `<!-- end -->`. Returns the parts, to be shown. */
export async function writeTables(measurements: Measurements): Promise<string> {
  const heldOut = measurements.bursts.map(compare);
  const earlier = readEarlierBursts()?.map(compare);
  const parts: Record<string, string | undefined> = {
    machine: `Measured against Tomcat ${measurements.tomcat} on a ${measurements.machine}.`,
    summary: summaryTable(heldOut),
    bursts: casesTable(heldOut),
    earlier: earlier && `${summaryTable(earlier)}\n\n${casesTable(earlier)}`,
    calibrated: await calibratedTable(measurements),
    plans: plansTable(measurements),
  };
  const page = (await readFile(PAGE, 'utf8')).replace(/<!-- (\w+) -->.*?<!-- end -->/gs, (old, name: string) =>
    parts[name] ? `<!-- ${name} -->\n\n${parts[name]}\n\n<!-- end -->` : old,
  );
  await writeFile(PAGE, await format(page, { filepath: PAGE }));
  return format(Object.values(parts).filter(Boolean).join('\n\n'), { filepath: PAGE });
}
