import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addImport(program: Command): void {
  defineCommand(program, 'import', 'Not built yet', ['import']);
}
