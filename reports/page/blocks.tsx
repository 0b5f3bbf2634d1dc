import type { ComponentChildren, JSX } from 'preact';
import { formatCount } from '../../core/format.ts';
import type { Check } from '../../core/verdict.ts';
import type { Bars, Block, Table } from '../document.ts';
import { describeRuns, figureColumns, firstOf, VERDICT_SIGNS, worstFirst } from '../text.ts';
import { COLORS, type Plot, plotOf, type Range } from './plot.ts';

const OPEN_ROWS = 20;
const MAX_ROWS = 1000;

/** Sets a `key` in backticks as code, and keeps a figure on one line with its unit. */
export function prose(text: string): ComponentChildren {
  return text.split(/(`[\w .:-]+`|\d[\d,.]{0,20} m?s\b)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part.startsWith('`') ? <code>{part.slice(1, -1)}</code> : <span class="whole">{part}</span>;
  });
}

/** A long list shows its start, folds what follows, and stops at a limit. */
function folded<T>(items: T[], draw: (some: T[]) => ComponentChildren): JSX.Element {
  // Folding away only a row or two would save nothing.
  const openCount = items.length > OPEN_ROWS * 1.5 ? OPEN_ROWS : items.length;
  const { shown, rest } = firstOf(items.slice(openCount), MAX_ROWS - openCount);
  return (
    <div>
      {draw(items.slice(0, openCount))}
      {shown.length > 0 && (
        <details>
          <summary>{formatCount(items.length - openCount)} more</summary>
          {draw(shown)}
          {rest && <p class="note">{rest}</p>}
        </details>
      )}
    </div>
  );
}

function TableView({ table, rows }: { table: Table; rows: string[][] }): JSX.Element {
  const classes = figureColumns(table).map((isFigure) => (isFigure ? 'figure' : undefined));
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>
          <tr>{table.columns.map((name, at) => (name ? <th class={classes[at]}>{name}</th> : <td />))}</tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell, at) => (
                <td class={classes[at]}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function CheckView({ check }: { check: Check }): JSX.Element {
  const runs = describeRuns(check);
  return (
    <li class={check.verdict}>
      <span class="sign" role="img" aria-label={check.verdict}>
        {VERDICT_SIGNS[check.verdict]}
      </span>
      <b>{check.name}</b>
      <div>
        {prose(check.message)}
        {runs && <p class="note">{runs}</p>}
        {check.proof?.length ? <pre>{check.proof.join('\n')}</pre> : null}
      </div>
    </li>
  );
}

function BarsView({ title, bars, limit }: Bars): JSX.Element {
  const full = Math.max(limit?.value ?? 0, ...bars.map(({ value }) => value)) || 1;
  const percent = (value: number): string => `${((Math.max(0, value) / full) * 100).toFixed(1)}%`;
  return (
    <figure>
      <figcaption>
        <b>{title}</b> {limit && <span class="unit">dashed line: {limit.label}</span>}
      </figcaption>
      <div class="bars" style={limit && { '--limit': percent(limit.value) }}>
        {bars.map(({ label, value, text }) => (
          <>
            <span>{label}</span>
            <span class="track">
              <i class={limit && value > limit.value ? 'over' : undefined} style={{ width: percent(value) }} />
            </span>
            <span>{text}</span>
          </>
        ))}
      </div>
    </figure>
  );
}

function ChartView({ plot }: { plot: Plot }): JSX.Element {
  const { title, yLabel, series, caption, leftOut } = plot;
  const hasData = series.some(({ points }) => points.some(([, y]) => y !== null));
  const classes = ['plot', plot.x === 'time' && 'time', plot.compact && 'compact'].filter(Boolean).join(' ');
  return (
    <figure>
      <figcaption>
        <span>
          <b>{title}</b> <span class="unit">{plot.yScale === 'log' ? `${yLabel}, log scale` : yLabel}</span>
        </span>
        {hasData && (series.length > 1 || !plot.compact) && (
          <ul class="legend">
            {series.map(({ name, style, color }) => (
              <li class={style} style={{ '--key': COLORS[color] }}>
                {name}
              </li>
            ))}
          </ul>
        )}
      </figcaption>
      {hasData ? (
        <div class={classes} role="img" aria-label={`Chart: ${title}`} tabIndex={0} data-plot={JSON.stringify(plot)} />
      ) : (
        <p class="note">Unavailable: nothing was measured.</p>
      )}
      {caption && <p class="note">{caption}</p>}
      {leftOut > 0 && <p class="note">{formatCount(leftOut)} more series and marks are not drawn.</p>}
    </figure>
  );
}

export function BlockView({ block, timeRange }: { block: Block; timeRange: Range }): JSX.Element {
  switch (block.type) {
    case 'text':
      return <p>{prose(block.text)}</p>;
    case 'list':
      return folded(block.items, (items) => (
        <ul class="points-list">
          {items.map((item) => (
            <li>{prose(item)}</li>
          ))}
        </ul>
      ));
    case 'code':
      return <pre>{block.text}</pre>;
    case 'table':
      return folded(block.rows, (rows) => <TableView table={block} rows={rows} />);
    case 'checks':
      return folded(worstFirst(block.checks), (checks) => (
        <ul class="checks">
          {checks.map((check) => (
            <CheckView check={check} />
          ))}
        </ul>
      ));
    case 'bars':
      return <BarsView {...block} />;
    case 'chart':
      return <ChartView plot={plotOf(block, timeRange)} />;
  }
}
