import type { ChunkRole } from '../channels/chunks.js';
import { PlanError } from '../core/errors.js';
import { inOrderOperator } from '../operators/sequencing.js';
import { forward } from '../partitioning/forward.js';
import { inOrder } from '../partitioning/in-order.js';
import { displayName, type Graph, type GraphNode, type Input } from './graph.js';

export interface Ordering {
  /** Parallel sources that must number their chunks. */
  readonly sources: Set<GraphNode>;
  /** By receiving node; every input of such a node has the role. */
  readonly roles: Map<GraphNode, ChunkRole>;
}

/**
 * Works out how each `inOrder` gets its source's order back. Only one sender can number the chunks
 * on an edge that deals records out, so this may add a merge to the graph, or narrow a source.
 */
export function arrangeOrder(graph: Graph, parallelism: Map<GraphNode, number>): Ordering {
  const ordering: Ordering = { sources: new Set(), roles: new Map() };
  const widthOf = (node: GraphNode): number => parallelism.get(node)!;

  function keepOrder(node: GraphNode): void {
    if (node.role === 'source') {
      if (widthOf(node) === 1) return;
      if (node.definition.subtasks !== 'many')
        refuse(`${displayName(node)} has several subtasks, with no order between them`);
      ordering.sources.add(node);
      return;
    }
    if (node.definition.reorders) refuse(`${displayName(node)} is unordered`);
    const isConcat = node.definition.readsFirst !== undefined && node.definition.subtasks === 'one';
    if (node.inputs.length > (isConcat ? 2 : 1))
      refuse(`a union, connect or join mixes several streams before ${displayName(node)}`);
    node.inputs.forEach((input, index) => keepOrderAcross(node, input, index));
  }

  function keepOrderAcross(node: GraphNode, input: Input, index: number): void {
    const { from, strategy = forward } = input;
    if (strategy.scatters) refuse(`the edge before ${displayName(node)} is ${strategy.scatters}`);
    const straight = strategy === forward && widthOf(from) === widthOf(node);
    if (!straight && strategy !== inOrder && widthOf(from) > 1 && !narrow(from)) {
      const merge = graph.addBefore(node, { role: 'operator', definition: inOrderOperator }, [
        { from, tag: input.tag, strategy: inOrder },
      ]);
      parallelism.set(merge, 1);
      node.inputs[index] = { ...input, from: merge, tag: undefined, mergedTag: input.tag };
    }
    const sender = node.inputs[index].from;
    keepOrder(sender);
    if (widthOf(sender) > 1) ordering.roles.set(node, straight ? 'passes' : 'merges');
    else if (widthOf(node) > 1) ordering.roles.set(node, 'marks');
  }

  /** A source that only feeds the edge is cheaper on one thread than on many and a merge. */
  function narrow(node: GraphNode): boolean {
    if (node.role !== 'source' || node.parallelism !== undefined || graph.readersOf(node) > 1)
      return false;
    parallelism.set(node, 1);
    return true;
  }

  graph.nodes.filter(({ definition }) => definition === inOrderOperator).forEach(keepOrder);
  return ordering;
}

function refuse(reason: string): never {
  throw new PlanError(
    `inOrder() has no order to restore, because ${reason}. Use it after per-record operators on one ` +
      'source, put streams end to end with concat(), or sort the records after global().',
  );
}
