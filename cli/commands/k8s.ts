import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addK8s(program: Command): void {
  defineCommand(program, 'k8s', 'Not built yet', ['k8s']);
}
