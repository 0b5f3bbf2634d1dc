import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addDrill(program: Command): void {
  defineCommand(program, 'drill', 'Not built yet', ['drill']);
}
