import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

// Which folders each folder may import. docs/architecture.md gives the reasons.
const allowedImports = {
  core: [],
  scenarios: ['core', 'target/contract.ts'],
  target: [],
  runner: ['core'],
  importers: ['core'],
  analysis: ['core'],
  capacity: ['core', 'analysis'],
  reports: ['core', 'analysis', 'capacity'],
  workflows: ['core', 'scenarios', 'runner', 'importers', 'analysis', 'capacity', 'reports'],
  cli: ['core', 'workflows', 'reports'],
};
const runsOutsideNode = ['core', 'scenarios', 'analysis', 'capacity'];
const folders = [...Object.keys(allowedImports), 'scripts', 'bench', 'test'];

function importRule(folder, { k6 = false } = {}) {
  const allowed = [folder, ...allowedImports[folder]];
  const patterns = [
    {
      regex: `^(\\.\\./)+(?!${allowed.join('|')})(${folders.join('|')})/`,
      message: `${folder}/ may import only ${allowed.join(', ')}.`,
    },
  ];
  if (runsOutsideNode.includes(folder)) patterns.push({ regex: '^node:', message: 'k6 or a browser runs this code.' });
  if (!k6) patterns.push({ regex: '^k6(/|$)', message: 'Only scenarios/k6/ imports k6.' });
  return { 'no-restricted-imports': ['error', { patterns }] };
}

export default defineConfig(
  { ignores: ['dist', 'runs'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } } },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: ['**/*.test.ts', 'test/**'],
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error', eqeqeq: 'error' },
  },
  ...Object.keys(allowedImports).map((folder) => ({
    files: [`${folder}/**`],
    ignores: ['**/*.test.ts'],
    rules: importRule(folder),
  })),
  { files: ['scenarios/k6/**'], rules: importRule('scenarios', { k6: true }) },
);
