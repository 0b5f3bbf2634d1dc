import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addDoctor(program: Command): void {
  defineCommand(program, 'doctor', 'Not built yet', ['doctor']);
}
