import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addCompare(program: Command): void {
  defineCommand(program, 'compare', 'Not built yet', ['compare']);
}
