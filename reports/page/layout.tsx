import type { ComponentChildren, JSX } from 'preact';
import type { Verdict } from '../../core/verdict.ts';
import type { Answer, Report } from '../document.ts';
import { VERDICT_SIGNS } from '../text.ts';
import type { WhatIf } from '../what-if/controls.ts';
import { BlockView, prose } from './blocks.tsx';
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
      {answers.map(({ question, answer, detail, verdict }) => (
        <div class={verdict}>
          <dt>{question}</dt>
          <dd class={answer.length > LONG_ANSWER ? 'answer long' : 'answer'}>
            {verdict && (
              <span class="sign" aria-hidden="true">
                {VERDICT_SIGNS[verdict]}{' '}
              </span>
            )}
            {answer}
          </dd>
          {detail && <dd class="note">{prose(detail)}</dd>}
        </div>
      ))}
    </dl>
  );
}

function WhatIfFrame({ whatIf }: { whatIf: WhatIf }): JSX.Element {
  return (
    <>
      <p>Change anything, and the simulator runs again here in the page, with each range at its likely value.</p>
      <div class="what-if" data-what-if={JSON.stringify(whatIf)} />
    </>
  );
}

interface Part {
  id: string;
  title: string;
  folded?: boolean;
  content: ComponentChildren;
}

function partsOf({ sections, whatIf }: Report): Part[] {
  const timeRange = timeRangeOf(sections);
  const parts = sections.map(({ blocks, ...section }, index): Part => ({
    ...section,
    id: `section-${index + 1}`,
    content: blocks.length > 0 && blocks.map((block) => <BlockView block={block} timeRange={timeRange} />),
  }));
  if (whatIf)
    parts.splice(whatIf.afterSections, 0, {
      id: 'what-if',
      title: 'What if',
      content: <WhatIfFrame whatIf={whatIf} />,
    });
  return parts.filter(({ content }) => content).sort((a, b) => Number(a.folded ?? false) - Number(b.folded ?? false));
}

function PartView({ id, title, folded, content }: Part): JSX.Element {
  const heading = <h2>{title}</h2>;
  return folded ? (
    <details class="folded">
      <summary>{heading}</summary>
      {content}
    </details>
  ) : (
    <section id={id}>
      {heading}
      {content}
    </section>
  );
}

/** The answer first, then the evidence. */
export function ReportView({ report }: { report: Report }): JSX.Element {
  const parts = partsOf(report);
  return (
    <>
      <header class={report.verdict}>
        <h1>
          <span class="brand">Stampede</span> {report.title}
        </h1>
        {report.verdict && <VerdictBadge verdict={report.verdict} />}
        <p class={report.headline.length > LONG_HEADLINE ? 'headline long' : 'headline'}>{prose(report.headline)}</p>
        {report.subtitle && <p class="note">{prose(report.subtitle)}</p>}
        <Answers answers={report.answers} />
        {parts.length >= MIN_SECTIONS_FOR_CONTENTS && (
          <nav aria-label="Contents">
            {parts
              .filter(({ folded }) => !folded)
              .map(({ id, title }) => (
                <a href={`#${id}`}>{title}</a>
              ))}
          </nav>
        )}
      </header>
      <main>
        <noscript>The charts are drawn in the page. Open it in a browser with JavaScript to see them.</noscript>
        {parts.map(PartView)}
      </main>
    </>
  );
}
