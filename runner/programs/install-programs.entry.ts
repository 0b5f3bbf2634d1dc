// Gets the programs that `npm start`, `npm test` or CI needs: node dist/install-programs.js start|test|ci
import { messageOf } from '../../core/errors.ts';
import { EXIT_CODES } from '../../core/verdict.ts';
import { findK6 } from './find.ts';
import { databaseNeed, type Need, obtainProgram, remedyFor, requireProgram } from './install.ts';

const job = { progress: { say: console.error, update() {} } };

/** The stores are left to the stack, which knows whether the user gave running ones. */
async function forStart(): Promise<void> {
  const k6: Need = { names: ['k6'] };
  // An emulated k6 is installed only after a native one could not be had.
  if ((await findK6()) ?? (await obtainProgram(k6, job))) return;
  console.error(`There is no k6 here, and Stampede can do without. ${remedyFor(k6)}`);
}

function testNeeds(): Need[] {
  return [
    { names: ['redis'] },
    databaseNeed(),
    { names: ['k6'], emulated: true },
    { names: ['nginx'] },
    { names: ['chromium'] },
    { names: ['promtool'] },
  ];
}

/** Names everything that is missing at once. */
async function requireAll(needs: Need[]): Promise<void> {
  const problems: string[] = [];
  for (const need of needs) await requireProgram(need, job).catch((error) => problems.push(messageOf(error)));
  if (problems.length > 0) throw new Error(problems.join('\n'));
}

try {
  const purpose = process.argv[2];
  if (purpose === 'start') await forStart();
  if (purpose === 'test') await requireAll(testNeeds());
  if (purpose === 'ci')
    await requireAll([
      { names: ['mariadb'] },
      ...testNeeds(),
      { names: ['mysql'], emulated: true },
      { names: ['compose'] },
    ]);
} catch (error) {
  console.error(`stampede: ${messageOf(error)}`);
  process.exitCode = EXIT_CODES.usage;
}
