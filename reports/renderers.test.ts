import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { renderCsv } from './csv.ts';
import { renderHtml } from './html.ts';
import { renderMarkdown } from './markdown.ts';
import { renderTerminal } from './terminal.ts';

/** A report with one label in every place that takes text. */
function labelled(label) {
  const check = { kind: 'audit', name: label, verdict: 'fail', message: label, proof: [label] };
  const series = [{ name: label, points: [[0, 1]] }];
  const blocks = [
    { type: 'text', text: label },
    { type: 'list', items: [label] },
    { type: 'table', columns: [label, 'n'], rows: [[label, '1']] },
    { type: 'checks', checks: [check] },
    { type: 'bars', title: label, bars: [{ label, value: 1, text: label }], limit: { value: 2, label } },
    { type: 'chart', title: label, x: 'time', yLabel: label, series, marks: [{ timeMs: 0, kind: 'fault', label }] },
  ];
  const answers = [{ question: label, answer: label, detail: label }];
  return {
    title: label,
    subtitle: label,
    headline: label,
    verdict: 'fail',
    answers,
    sections: [{ title: label, blocks }],
  };
}

const withBlocks = (...blocks) => ({ title: 'T', headline: 'H', answers: [], sections: [{ title: 'S', blocks }] });
const html = (report) => renderHtml(report, { css: '', scripts: [] });

describe('terminal', () => {
  test('lets no control character through', () => {
    const report = labelled('a\x1b[2Jb\x07\r\x9b31m\u202ec');
    report.sections[0].blocks.push({ type: 'code', text: 'x\x1b]0;title\x07' });
    expect(renderTerminal(report).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  test('colours only when asked', () => {
    expect(renderTerminal(labelled('a'), { color: true })).toContain('\x1b[31mFAIL');
    expect(renderTerminal(labelled('a'), { color: false })).not.toContain('\x1b');
  });

  test('aligns figures after wide characters, and wraps to the width', () => {
    const rows = [
      ['秒杀', '5 ms'],
      ['some words '.repeat(12).trim(), '1,200 ms'],
    ];
    const lines = renderTerminal(withBlocks({ type: 'table', columns: ['Step', 'p99'], rows }), { width: 60 }).split(
      '\n',
    );
    expect(new Set(lines.filter((line) => line.endsWith(' ms')).map((line) => stringWidth(line))).size).toBe(1);
    expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(60);
  });

  test('leaves out detail sections', () => {
    const report = withBlocks({ type: 'text', text: 'evidence' });
    expect(renderTerminal(report)).toContain('evidence');
    report.sections[0].detail = true;
    expect(renderTerminal(report)).not.toContain('evidence');
  });
});

describe('Markdown', () => {
  test.each([
    ['</script><img src=x onerror=alert(1)>', '&lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;'],
    ['a|b', 'a\\|b'],
    ['a\\|b', 'a\\\\\\|b'],
    ['![x](y) *a* `b` _c_', '!\\[x\\](y) \\*a\\* \\`b\\` \\_c\\_'],
    ['one\n# two', 'one \\# two'],
    ['sold_out =1+1 秒杀', 'sold_out =1+1 秒杀'],
  ])('keeps %j text', (label, written) => {
    const markdown = renderMarkdown(labelled(label));
    expect(markdown).toContain(`| ${written} | 1 |`);
    if (label !== written) expect(markdown.replaceAll(written, '')).not.toContain(label);
  });

  test('code cannot close its fence', () => {
    expect(renderMarkdown(withBlocks({ type: 'code', text: '```\n<b>' }))).toContain('````\n```\n<b>\n````');
  });
});

test('CSV keeps formulas text and numbers numbers', () => {
  const row = ['=1+1', '+a', '-a', '@a', ' =a', '-1.5', -2, 'a|b', '秒杀', 'a,"b"\n', null];
  expect(renderCsv([row])).toBe(`'=1+1,'+a,'-a,'@a,' =a,-1.5,-2,a|b,秒杀,"a,""b""\n",\r\n`);
});

test('HTML opens no tag or attribute for a label', () => {
  const page = html(labelled('"></script><img src=x onerror=alert(1)>'));
  expect(page).not.toMatch(/<img|<\/script|""|"><\/s/);
});

test('a failure is shown however many checks passed before it', () => {
  const passed = Array.from({ length: 5000 }, () => ({
    kind: 'objective',
    name: 'n',
    verdict: 'pass',
    message: 'fine',
  }));
  const report = withBlocks({
    type: 'checks',
    checks: [...passed, { ...passed[0], verdict: 'fail', message: 'broken' }],
  });
  for (const render of [renderTerminal, renderMarkdown, html]) {
    expect(render(report)).toContain('broken');
    expect(render(report)).toMatch(/and 4,\d{3} more/);
  }
});
