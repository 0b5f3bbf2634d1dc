// What plans and simulations both show: each resource's use, and each input with its source.
import { formatInput, type Input, isRange } from '../../capacity/inputs.ts';
import { RESOURCES, type Use } from '../../capacity/resources.ts';
import { formatNumber, formatShare } from '../../core/format.ts';
import type { Bars, Section } from '../document.ts';
import { capitalized, percent } from './answers.ts';

export function useBars(uses: Use[], maxUtilization: number, state = 'every server up'): Bars {
  return {
    type: 'bars',
    title: `Use at the peak rate, with ${state}`,
    bars: uses.map(({ resource, used, capacity, utilization }) => {
      const amounts = `${formatNumber(used)} of ${formatNumber(capacity)} ${RESOURCES[resource].unit}`;
      return {
        label: capitalized(RESOURCES[resource].words),
        value: utilization,
        text: `${amounts} (${percent(utilization)})`,
      };
    }),
    limit: { value: maxUtilization, label: `limit: ${formatShare(maxUtilization)}` },
  };
}

export function inputsSection(inputs: Input[]): Section {
  const hasRanges = inputs.some(isRange);
  const rows = inputs.map((input) => {
    const { key, used, low, likely, high, unit, source, note } = input;
    const range = isRange(input) ? [low, likely, high].map((value) => formatInput(value, unit)).join(', ') : '';
    return [key, formatInput(used, unit), ...(hasRanges ? [range] : []), note ? `${source} (${note})` : source];
  });
  const columns = ['Input', 'Used', ...(hasRanges ? ['Low, likely, high'] : []), 'Source'];
  return { title: 'Inputs', blocks: rows.length > 0 ? [{ type: 'table', columns, rows }] : [] };
}
