import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addPlan(program: Command): void {
  defineCommand(program, 'plan', 'Not built yet', ['plan']);
}
