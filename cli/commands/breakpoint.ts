import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addBreakpoint(program: Command): void {
  defineCommand(program, 'breakpoint', 'Not built yet', ['breakpoint']);
}
