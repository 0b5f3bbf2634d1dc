import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addRehearse(program: Command): void {
  defineCommand(program, 'rehearse', 'Not built yet', ['rehearse']);
}
