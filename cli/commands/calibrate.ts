import type { Command } from 'commander';
import type { CalibrateFlags } from '../calibrate-action.ts';
import {
  defineCommand,
  driverOption,
  outOption,
  positiveInteger,
  positiveNumber,
  withStoreOptions,
} from '../command.ts';

export function addCalibrate(program: Command): void {
  const description = "Measure a running system and write the file's system section";
  const command = defineCommand(program, 'calibrate [file]', description, [
    'calibrate stampede.yaml',
    'calibrate stampede.yaml --max 800 --duration 30s',
    'calibrate stampede.yaml --results ramp.jtl',
  ])
    .option('--max <rate>', "new users a second never to exceed (default: the file's peak)", positiveNumber)
    .option('--steps <count>', 'rates to play (default: 6)', positiveInteger)
    .option('--duration <time>', 'length of one step (default: 5s)')
    .option('--results <runs...>', 'send no load, and use run directories or JMeter, k6 and Locust results')
    .option('--url <url>', "the target, in place of the file's")
    .addOption(driverOption())
    .option('--generators <count>', 'load-generating processes', positiveInteger)
    .addOption(outOption());
  withStoreOptions(command).action(async (file: string | undefined, flags: CalibrateFlags) => {
    await (await import('../calibrate-action.ts')).calibrateAction(file, flags);
  });
}
