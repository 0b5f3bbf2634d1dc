import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addVersus(program: Command): void {
  defineCommand(program, 'versus', 'Not built yet', ['versus']);
}
