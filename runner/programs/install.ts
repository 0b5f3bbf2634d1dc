import { createInterface } from 'node:readline/promises';
import { execa } from 'execa';
import { UsageError } from '../../core/errors.ts';
import type { Job } from '../../core/progress.ts';
import { type ProgramName, PROGRAMS } from './catalogue.ts';
import { findProgram, type Program } from './find.ts';
import { type Recipe, recipesFor, recipeText, thisHost, withoutDaemons } from './recipes.ts';

const FAILURE_LINES_SHOWN = 3;

/** A program that a job needs. */
export interface Need {
  /** Any of these will do. */
  names: ProgramName[];
  /** Whether an emulated one will do. */
  emulated?: boolean;
}

export function titleOf(need: Need): string {
  return need.names.map((name) => PROGRAMS[name].title).join(' or ');
}

/** MariaDB or MySQL, whichever is there, unless STAMPEDE_DATABASE names one. */
export function databaseNeed(): Need {
  const chosen = process.env.STAMPEDE_DATABASE?.toLowerCase();
  if (!chosen) return { names: ['mariadb', 'mysql'] };
  if (chosen === 'mariadb' || chosen === 'mysql') return { names: [chosen], emulated: true };
  throw new UsageError(`STAMPEDE_DATABASE must be mariadb or mysql, not ${JSON.stringify(chosen)}.`);
}

export async function findNeed(need: Need): Promise<Program | undefined> {
  for (const name of need.names) {
    const program = await findProgram(name);
    if (program && (program.native || need.emulated)) return program;
  }
  return undefined;
}

/** A recipe that has been followed is no remedy for what is still missing. */
const followed = new Set<string>();

function recipesOf(need: Need): Recipe[] {
  const recipes = recipesFor(need.names, thisHost()).filter((recipe) => recipe.native || need.emulated);
  return recipes.filter((recipe) => !followed.has(recipeText(recipe)));
}

export function remedyFor(need: Need): string {
  const commands = recipesOf(need).map(recipeText);
  if (commands.length > 0) return `Install it with:\n  ${commands.join('\nor:\n  ')}`;
  const needsConda = !thisHost().conda && need.names.some((name) => PROGRAMS[name].condaPackage);
  const otherwise = needsConda ? ', or install micromamba so that it can come from conda-forge' : '';
  return `Get it from its makers and put it on PATH${otherwise}.`;
}

export function consentRule(where: {
  isRoot: boolean;
  ci: string | undefined;
  isTerminal: boolean;
}): 'go' | 'ask' | 'stop' {
  if (where.isRoot || !/^(|0|false)$/i.test(where.ci ?? '')) return 'go';
  return where.isTerminal ? 'ask' : 'stop';
}

async function mayRun(recipe: Recipe, signal: AbortSignal | undefined): Promise<boolean> {
  const isTerminal = process.stdin.isTTY && process.stderr.isTTY;
  const rule = consentRule({ isRoot: thisHost().isRoot, ci: process.env.CI, isTerminal });
  if (rule !== 'ask') return rule === 'go';
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const question = `${PROGRAMS[recipe.name].title} is missing. It can be installed with:\n  ${recipeText(recipe)}\nRun that? [y/N] `;
  const answer = await terminal.question(question, { signal }).finally(() => terminal.close());
  return /^y/i.test(answer.trim());
}

async function follow(recipe: Recipe, { progress, signal }: Job): Promise<void> {
  progress?.say(`Installing ${PROGRAMS[recipe.name].title}: ${recipeText(recipe)}`);
  followed.add(recipeText(recipe));
  for (const command of recipe.commands) {
    const run = execa({ all: true, reject: false, stdin: 'ignore', cancelSignal: signal });
    const { failed, all, shortMessage } = await run`${withoutDaemons(command)}`;
    signal?.throwIfAborted();
    if (!failed) continue;
    const lastLines = (all || shortMessage || '').trim().split('\n').slice(-FAILURE_LINES_SHOWN);
    return progress?.say(`That did not work:\n  ${lastLines.join('\n  ')}`);
  }
}

/** Finds a program, installing it first where that is allowed. */
export async function obtainProgram(need: Need, job: Job = {}): Promise<Program | undefined> {
  const present = await findNeed(need);
  if (present) return present;
  for (const recipe of recipesOf(need)) {
    if (!(await mayRun(recipe, job.signal))) continue;
    await follow(recipe, job);
    const installed = await findNeed(need);
    if (installed) return installed;
  }
  return undefined;
}

export async function requireProgram(need: Need, job: Job = {}): Promise<Program> {
  const program = await obtainProgram(need, job);
  if (!program) throw new UsageError(`${titleOf(need)} is not installed. ${remedyFor(need)}`);
  return program;
}
