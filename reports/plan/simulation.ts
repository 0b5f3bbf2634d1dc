import { RESOURCES } from '../../capacity/resources.ts';
import type { Simulation } from '../../capacity/simulate.ts';
import { formatCount, plural } from '../../core/format.ts';
import type { Answer, Report, Section } from '../document.ts';
import { runReport } from '../run.ts';
import { capitalized, percent } from './answers.ts';
import { inputsSection, useBars } from './evidence.ts';

function insideSection({ inside, uses }: Simulation): Section {
  const events: [count: number, words: string][] = [
    [inside.droppedHandshakes, 'handshake packets were dropped by a full listen backlog'],
    [inside.rejectedRequests, 'requests were cut off by a full worker queue'],
    [inside.wastedRequests, 'requests were worked on for clients that had left'],
  ];
  const items = events.filter(([count]) => count > 0).map(([count, words]) => `${formatCount(count)} ${words}.`);
  return {
    title: 'Inside the servers',
    blocks: [
      ...(uses.length > 0 ? [useBars(uses, 1)] : []),
      ...(items.length > 0 ? [{ type: 'list' as const, items }] : []),
    ],
  };
}

export function simulationReport(simulation: Simulation): Report {
  const { fleet, uses, inputs } = simulation;
  const answers = uses.slice(0, 1).map(({ resource, utilization }): Answer => ({
    question: 'What runs out first?',
    answer: capitalized(RESOURCES[resource].words),
    detail: `On ${plural(fleet.appServers, 'server')}, the peak rate asks for ${percent(utilization)} of ${resource}.`,
  }));
  const report = runReport(simulation, { answers, sections: [insideSection(simulation)] });
  return { ...report, sections: [...report.sections, inputsSection(inputs)] };
}
