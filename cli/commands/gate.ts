import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addGate(program: Command): void {
  defineCommand(program, 'gate', 'Not built yet', ['gate']);
}
