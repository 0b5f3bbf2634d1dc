import type { Command } from 'commander';
import { defineCommand } from '../command.ts';

export function addInit(program: Command): void {
  defineCommand(program, 'init [file]', 'Write a commented starter file', ['init --url http://127.0.0.1:8080'])
    .option('--url <url>', 'your system')
    .action(async (given: string | undefined, { url, json }: { url?: string; json?: boolean }) => {
      const file = given ?? 'stampede.yaml';
      await (await import('../../workflows/init.ts')).writeStarter(file, url);
      const next = `Wrote ${file}. Describe your purchase request in it, then: stampede run ${file}`;
      console.log(json ? JSON.stringify({ file }) : next);
    });
}
