import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addRun(program: Command): void {
  defineCommand(program, 'run', 'Not built yet', ['run']);
}
