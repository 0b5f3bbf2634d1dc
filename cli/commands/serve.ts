import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addServe(program: Command): void {
  defineCommand(program, 'serve', 'Not built yet', ['serve']);
}
