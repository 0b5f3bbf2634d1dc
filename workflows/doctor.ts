import { formatNumber } from '../core/format.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Report } from '../reports/document.ts';
import { describeProgram } from '../runner/programs/find.ts';
import { databaseNeed, findNeed, type Need, remedyFor, titleOf } from '../runner/programs/install.ts';
import { type Limit, machineLimits } from '../runner/programs/limits.ts';

export interface Diagnosis {
  name: string;
  /** A problem stops the main job. A warning limits it. */
  state: 'ok' | 'warning' | 'problem';
  found: string;
  remedy?: string;
}

export interface Checkup {
  verdict: Verdict;
  diagnoses: Diagnosis[];
}

async function diagnoseProgram(need: Need, without: 'warning' | 'problem', effect: string): Promise<Diagnosis> {
  const name = titleOf(need);
  const program = await findNeed(need);
  if (program) return { name, state: 'ok', found: `${describeProgram(program)} at ${program.path}` };
  const emulated = await findNeed({ ...need, emulated: true });
  const found = emulated ? `only ${describeProgram(emulated)}` : 'not installed';
  return { name, state: without, found, remedy: `${effect} ${remedyFor(need)}` };
}

export function diagnoseLimit({ name, value, wanted, remedy }: Limit): Diagnosis {
  if (value === undefined) return { name, state: 'ok', found: 'not checked on this system' };
  if (value >= wanted) return { name, state: 'ok', found: formatNumber(value) };
  return { name, state: 'warning', found: `${formatNumber(value)}, under ${formatNumber(wanted)}`, remedy };
}

/** Checks programs and machine limits. It changes nothing. */
export async function doctor(): Promise<Checkup> {
  const programs = await Promise.all([
    diagnoseProgram({ names: ['redis'] }, 'problem', 'The reference service needs it, or --redis-url.'),
    diagnoseProgram(databaseNeed(), 'problem', 'The reference service needs it, or --mysql-url.'),
    diagnoseProgram({ names: ['k6'] }, 'warning', 'With no native k6, load comes from the Node driver.'),
    diagnoseProgram({ names: ['nginx'] }, 'warning', 'Only topology.nginx needs it.'),
  ]);
  const diagnoses: Diagnosis[] = [
    { name: 'Node', state: 'ok', found: `Node ${process.versions.node} on ${process.platform} ${process.arch}` },
    ...programs,
    ...(await machineLimits()).map(diagnoseLimit),
  ];
  return { verdict: diagnoses.some(({ state }) => state === 'problem') ? 'fail' : 'pass', diagnoses };
}

export function checkupReport({ verdict, diagnoses }: Checkup): Report {
  const rows = diagnoses.map(({ name, state, found }) => [name, state, found]);
  const remedies = diagnoses.flatMap(({ name, remedy }) => (remedy ? [`${name}: ${remedy}`] : []));
  return {
    title: 'Stampede doctor',
    verdict,
    headline: verdict === 'pass' ? 'This machine can rehearse a sale.' : 'A program that a rehearsal needs is missing.',
    answers: [],
    sections: [
      { title: 'Programs and limits', blocks: [{ type: 'table', columns: ['Check', 'State', 'Found'], rows }] },
      ...(remedies.length > 0
        ? [{ title: 'Remedies', blocks: [{ type: 'code' as const, text: remedies.join('\n\n') }] }]
        : []),
    ],
  };
}
