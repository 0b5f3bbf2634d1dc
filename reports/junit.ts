import type { Check, Judgement } from '../core/verdict.ts';
import { describeLimit } from './gate.ts';
import { describeRuns, printable } from './text.ts';

/** What XML 1.0 cannot hold even when escaped, besides control characters. */
const NOT_XML = /[\p{Cs}\ufffe\uffff]/gu;

function escape(text: string): string {
  return printable(text)
    .replace(NOT_XML, '\ufffd')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function testCase(check: Check): string {
  const { kind, name, verdict, message } = check;
  const lines = [message, describeLimit(check), describeRuns(check), ...(check.proof ?? [])];
  const detail = lines.flatMap((line) => (line ? escape(line) : [])).join('\n');
  // An inconclusive check is an error rather than a skip, which CI systems would show as green.
  const tag = { pass: 'system-out', fail: 'failure', inconclusive: 'error' }[verdict];
  const attributes = verdict === 'pass' ? '' : ` type="${verdict}" message="${escape(message)}"`;
  return [
    `    <testcase classname="stampede.${kind}" name="${escape(name)}">`,
    `      <${tag}${attributes}>${detail}</${tag}>`,
    '    </testcase>',
  ].join('\n');
}

/** JUnit XML, with a test case for each check. */
export function renderJunit({ checks, unchecked }: Judgement): string {
  const count = (wanted: Check['verdict']): number => checks.filter(({ verdict }) => verdict === wanted).length;
  const totals = `name="stampede gate" tests="${checks.length}" failures="${count('fail')}" errors="${count('inconclusive')}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals}>`,
    ...checks.map(testCase),
    `    <system-out>${unchecked.map(escape).join('\n')}</system-out>`,
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}
