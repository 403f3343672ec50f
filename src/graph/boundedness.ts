import type { GraphNode, Input } from './graph.js';

/** The sources whose records can reach these inputs. */
export function sourcesOf(inputs: readonly Input[]): GraphNode[] {
  const seen = new Set(inputs.map(({ from }) => from));
  for (const node of seen) for (const { from } of node.inputs) seen.add(from);
  return [...seen].filter(({ role }) => role === 'source');
}

/** Whether these inputs are known to end, known not to, or have a source that does not say. */
export function isBounded(inputs: readonly Input[]): boolean | undefined {
  const answers = inputs.map(({ from }) => nodeIsBounded(from));
  return answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;
}

const bounded = new WeakMap<GraphNode, boolean | undefined>();

function nodeIsBounded(node: GraphNode): boolean | undefined {
  if (!bounded.has(node)) {
    bounded.set(
      node,
      node.definition.bounded ?? (node.role === 'source' ? undefined : isBounded(node.inputs)),
    );
  }
  return bounded.get(node);
}
