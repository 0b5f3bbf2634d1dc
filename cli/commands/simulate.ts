import type { Command } from 'commander';
import { defineCommand, positiveInteger, withScaleOptions } from '../command.ts';
import type { SimulateFlags } from '../model-actions.ts';

export function addSimulate(program: Command): void {
  const command = defineCommand(program, 'simulate <file>', 'Predict the outcome for the counts given in the file', [
    'simulate stampede.yaml',
    'simulate stampede.yaml --servers 8 --out runs/eight',
  ])
    .option('--servers <count>', "application servers, in place of the file's", positiveInteger)
    .option('--out <dir>', 'also write report.html there');
  withScaleOptions(command).action(async (file: string, flags: SimulateFlags) => {
    await (await import('../model-actions.ts')).simulateAction(file, flags);
  });
}
