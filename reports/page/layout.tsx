import type { ComponentChildren, JSX } from 'preact';
import type { Verdict } from '../../core/verdict.ts';
import type { Answer, Report, Section } from '../document.ts';
import { VERDICT_SIGNS } from '../text.ts';
import { BlockView } from './blocks.tsx';
import { timeRangeOf } from './plot.ts';

const LONG_ANSWER = 28;
const LONG_HEADLINE = 130;
const MIN_SECTIONS_FOR_CONTENTS = 4;

export function VerdictBadge({ verdict }: { verdict: Verdict }): JSX.Element {
  return (
    <strong class={`badge ${verdict}`}>
      <span aria-hidden="true">{VERDICT_SIGNS[verdict]}</span> {verdict}
    </strong>
  );
}

export function Answers({ answers }: { answers: Answer[] }): JSX.Element | null {
  if (answers.length === 0) return null;
  return (
    <dl class="answers" style={{ '--columns': answers.length <= 4 ? answers.length : answers.length <= 6 ? 3 : 4 }}>
      {answers.map(({ question, answer, detail }) => (
        <div>
          <dt>{question}</dt>
          <dd class={answer.length > LONG_ANSWER ? 'answer long' : 'answer'}>{answer}</dd>
          {detail && <dd class="note">{detail}</dd>}
        </div>
      ))}
    </dl>
  );
}

function Contents({ sections }: { sections: Section[] }): JSX.Element | null {
  if (sections.length < MIN_SECTIONS_FOR_CONTENTS) return null;
  return (
    <nav aria-label="Contents">
      {sections.map(({ title }, index) => (
        <a href={`#section-${index + 1}`}>{title}</a>
      ))}
    </nav>
  );
}

/** The answer first, then the evidence. `children` go between the two. */
export function ReportView({ report, children }: { report: Report; children?: ComponentChildren }): JSX.Element {
  const sections = report.sections.filter(({ blocks }) => blocks.length > 0);
  const timeRange = timeRangeOf(sections);
  return (
    <>
      <header class={report.verdict}>
        <h1>
          <span class="brand">Stampede</span> {report.title}
        </h1>
        {report.verdict && <VerdictBadge verdict={report.verdict} />}
        <p class={report.headline.length > LONG_HEADLINE ? 'headline long' : 'headline'}>{report.headline}</p>
        {report.subtitle && <p class="note">{report.subtitle}</p>}
        <Answers answers={report.answers} />
        <Contents sections={sections} />
      </header>
      <main>
        <noscript>The charts are drawn in the page. Open it in a browser with JavaScript to see them.</noscript>
        {children}
        {sections.map(({ title, blocks }, index) => (
          <section id={`section-${index + 1}`}>
            <h2>{title}</h2>
            {blocks.map((block) => (
              <BlockView block={block} timeRange={timeRange} />
            ))}
          </section>
        ))}
      </main>
    </>
  );
}
