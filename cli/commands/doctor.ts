import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addDoctor(program: Command): void {
  defineCommand(program, 'doctor', 'Check programs and machine limits, and name each remedy', ['doctor']).action(
    async (options: { json?: boolean }) => {
      const { checkupReport, doctor } = await import('../../workflows/doctor.ts');
      const { printResult } = await import('../output.ts');
      const checkup = await doctor();
      printResult({ data: checkup, report: checkupReport(checkup), verdict: checkup.verdict }, options);
    },
  );
}
