import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addReport(program: Command): void {
  defineCommand(program, 'report', 'Not built yet', ['report']);
}
