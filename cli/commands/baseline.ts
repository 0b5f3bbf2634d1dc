import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addBaseline(program: Command): void {
  defineCommand(program, 'baseline', 'Not built yet', ['baseline']);
}
