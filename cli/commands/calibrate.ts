import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addCalibrate(program: Command): void {
  defineCommand(program, 'calibrate', 'Not built yet', ['calibrate']);
}
