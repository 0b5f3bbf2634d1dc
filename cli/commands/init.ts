import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addInit(program: Command): void {
  defineCommand(program, 'init', 'Not built yet', ['init']);
}
