import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addSimulate(program: Command): void {
  defineCommand(program, 'simulate', 'Not built yet', ['simulate']);
}
