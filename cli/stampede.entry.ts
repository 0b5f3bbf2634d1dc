#!/usr/bin/env node
import { CommanderError } from 'commander';
import { messageOf, UsageError } from '../core/errors.ts';
import { EXIT_CODES } from '../core/verdict.ts';
import { createProgram } from './program.ts';

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', () => {});

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = exitCodeFor(error);
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.usage;
  if (error instanceof Error && error.name === 'AbortError') {
    console.error('stampede: interrupted');
    return EXIT_CODES.inconclusive;
  }
  const wantsStack = process.env.STAMPEDE_DEBUG && !(error instanceof UsageError);
  console.error(wantsStack ? error : `stampede: ${messageOf(error)}`);
  return EXIT_CODES.usage;
}
