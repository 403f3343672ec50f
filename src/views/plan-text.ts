import type { Topology, TopologyEdge } from '../graph/topology.js';
import {
  chainThreads,
  chainTitle,
  chainWidth,
  edgeNotes,
  operatorAt,
  operatorLabel,
  operatorRows,
  planSummary,
} from './plan-words.js';
import { plainText } from './terminal-text.js';

/** The plan for a terminal: each chain's operators, with the edges that leave each. */
export function planText(topology: Topology): string {
  const lines = [planSummary(topology)];
  topology.chains.forEach((chain, index) => {
    lines.push('', [chainTitle(index), chainWidth(chain), ...chainThreads(chain)].join(', '));
    const leaving = topology.edges.filter(({ from }) => from.chain === index);
    operatorRows(chain).forEach(({ operator, depth, startsBranch }, row) => {
      const indent = '  '.repeat(depth + 1);
      lines.push((startsBranch ? `${indent.slice(2)}↳ ` : indent) + operatorLabel(operator));
      for (const edge of leaving.filter(({ from }) => from.operator === row)) {
        lines.push(...edgeLines(topology, edge).map((line) => `${indent}  ${line}`));
      }
    });
  });
  return `${lines.map(plainText).join('\n')}\n`;
}

function edgeLines(topology: Topology, edge: TopologyEdge): string[] {
  const how = [edge.strategy, ...edgeNotes(edge)].join(', ');
  const target = `${chainTitle(edge.to.chain)}: ${operatorAt(topology, edge.to).name}`;
  return [`── ${how} ──> ${target}`, ...wiringLines(edge.wiring ?? [])];
}

/** Subtasks that have the same receivers share a line. */
function wiringLines(wiring: readonly number[][]): string[] {
  const senders = new Map<string, number[]>();
  wiring.forEach((targets, index) => {
    const receivers = targets.join(' ');
    senders.set(receivers, [...(senders.get(receivers) ?? []), index]);
  });
  return [...senders].map(([receivers, from]) => `   [${from.join(' ')}] -> [${receivers}]`);
}
