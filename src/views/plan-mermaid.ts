import type { Topology } from '../graph/topology.js';
import { chainTitle, chainWidth, edgeNotes, operatorAt, sideOutput } from './plan-words.js';
import { plainText } from './terminal-text.js';

/**
 * What could mean something to Mermaid, or to the Markdown and HTML that it reads in labels: all but
 * letters, digits and a little punctuation. "direction LR" is a statement even inside quotes.
 */
const SYNTAX = /^\P{L}|(?<=direction) |:(?! )|(?<!\p{L})_|[^\p{L}\p{M}\p{N} ,:_-]/gu;

function label(text: string): string {
  const escaped = plainText(text).replace(SYNTAX, (sign) => `#${sign.codePointAt(0)};`);
  return `"${escaped || ' '}"`;
}

/** The plan as a Mermaid flowchart: a box for each chain, and thick arrows between threads. */
export function planMermaid(topology: Topology): string {
  const lines = topology.chains.flatMap((chain, index) => {
    const nodes = chain.operators.map(({ id, name, role }) =>
      role === 'operator' ? `  op${id}[${label(name)}]` : `  op${id}([${label(name)}])`,
    );
    const calls = chain.operators
      .slice(1)
      .map(
        ({ id, after, tag }) =>
          `  op${after} -->${tag === undefined ? '' : `|${label(sideOutput(tag))}|`} op${id}`,
      );
    const title = label(`${chainTitle(index)}, ${chainWidth(chain)}`);
    return [`subgraph chain${index + 1}[${title}]`, ...nodes, ...calls, 'end'];
  });
  for (const edge of topology.edges) {
    const [from, to] = [edge.from, edge.to].map((end) => operatorAt(topology, end).id);
    lines.push(`op${from} ==>|${label([edge.strategy, ...edgeNotes(edge)].join(', '))}| op${to}`);
  }
  return `${['flowchart TB', ...lines].join('\n  ')}\n`;
}
