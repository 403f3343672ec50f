import { PlanError } from '../core/errors.js';
import { forward } from '../partitioning/forward.js';
import { displayName, type Graph, type GraphNode, type Input } from './graph.js';

/** How many subtasks each node has. An operator's own setting beats the env's, which beats `fallback`. */
export function resolveParallelism(graph: Graph, fallback: number): Map<GraphNode, number> {
  const resolved = new Map<GraphNode, number>();
  const gathered = new Set<GraphNode>();
  const keepsGathering = ({ from, strategy }: Input): boolean =>
    strategy === undefined || strategy === forward ? gathered.has(from) : !!strategy.gathers;

  function usual(node: GraphNode): number | undefined {
    if (node.role === 'source') return node.definition.subtasks === 'many' ? undefined : 1;
    if (node.definition.subtasks === 'one') return 1;
    if (node.role === 'sink' && gathered.has(node)) return 1;
    const named = node.inputs.some(({ strategy }) => strategy && strategy !== forward);
    if (!node.definition.followsInput || named) return gathered.has(node) ? 1 : undefined;
    return Math.max(...node.inputs.map(({ from }) => resolved.get(from)!));
  }

  for (const node of graph.nodes) {
    if (node.inputs.length > 0 && node.inputs.every(keepsGathering)) gathered.add(node);
    const parallelism = node.parallelism ?? usual(node) ?? graph.parallelism ?? fallback;
    if (graph.maxParallelism !== undefined && parallelism > graph.maxParallelism) {
      throw new PlanError(
        `${displayName(node)} has parallelism ${parallelism}, above the job's maxParallelism of ` +
          `${graph.maxParallelism}. Lower the one, or raise the other with env.setMaxParallelism().`,
      );
    }
    resolved.set(node, parallelism);
  }
  return resolved;
}
