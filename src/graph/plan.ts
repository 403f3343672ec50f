import type { ChunkRole } from '../channels/chunks.js';
import { PlanError } from '../core/errors.js';
import { forward } from '../partitioning/forward.js';
import { inOrder } from '../partitioning/in-order.js';
import { defaultMaxParallelism } from '../partitioning/key-groups.js';
import { rebalance } from '../partitioning/rebalance.js';
import type { Strategy } from '../partitioning/strategy.js';
import { planEventTime } from './event-time.js';
import { displayName, type Graph, type GraphNode, type Input } from './graph.js';
import { arrangeOrder } from './order.js';
import { resolveParallelism } from './parallelism.js';
import { assignSlots, type Slots } from './slots.js';
import { markWaitingSources } from './waiting.js';

export interface PlanNode {
  readonly node: GraphNode;
  readonly name: string;
  readonly parallelism: number;
  /** A resumed run takes it from its checkpoint, unless the job sets it. */
  maxParallelism: number;
  readonly slotGroup: string;
  /** For a source: as in `CoordinatorSetup`. */
  readonly ordered: boolean;
  repeatable?: boolean;
  /** Its records carry event time. */
  timed?: boolean;
  /** For a node that assigns timestamps: those that it must not get far ahead of. */
  readonly pacesWith: Set<PlanNode>;
  /** For a source: it starts once these have read their first input. */
  readonly waitsFor: PlanNode[];
  readonly inputs: PlanEdge[];
  readonly outputs: PlanEdge[];
}

export interface PlanEdge {
  readonly from: PlanNode;
  readonly to: PlanNode;
  readonly input: Input;
  readonly strategy: Strategy;
  /** Both ends are in one chain, so records pass by a call. */
  readonly chained: boolean;
  readonly chunks: ChunkRole | undefined;
}

/** Nodes that call each other directly, head first, each after the one that feeds it. */
export interface Chain {
  readonly name: string;
  readonly nodes: readonly PlanNode[];
  readonly parallelism: number;
  /** Subtasks are numbered across the job; this chain's start here. */
  readonly firstSubtask: number;
  readonly onCaller: boolean;
}

/** A checked graph, with every default settled. */
export interface Plan extends Slots {
  readonly graph: Graph;
  readonly nodes: readonly PlanNode[];
  readonly chains: readonly Chain[];
  /** The edges between chains. */
  readonly edges: readonly PlanEdge[];
  readonly subtaskCount: number;
  /** That of operators which set none of their own. */
  readonly parallelism: number;
}

export function planGraph(graph: Graph, defaultParallelism: number): Plan {
  if (graph.nodes.every(({ role }) => role === 'source')) {
    throw new PlanError(
      'The job has nothing to execute. Add an operator or a sink such as print() after a source, ' +
        'or return a stream from the build function and call collect().',
    );
  }
  const planned = new Map<GraphNode, PlanNode>();
  const widths = resolveParallelism(graph, defaultParallelism);
  const ordering = arrangeOrder(graph, widths);
  for (const node of graph.nodes) {
    const parallelism = widths.get(node)!;
    const maxParallelism = graph.maxParallelism ?? defaultMaxParallelism(parallelism);
    const name = displayName(node);
    const to: PlanNode = {
      node,
      name,
      parallelism,
      maxParallelism,
      slotGroup:
        node.slotGroup ?? inheritedGroup(node.inputs.map(({ from }) => planned.get(from)!)),
      ordered: ordering.sources.has(node),
      waitsFor: [],
      pacesWith: new Set(),
      inputs: [],
      outputs: [],
    };
    planned.set(node, to);
    for (const input of node.inputs) {
      const from = planned.get(input.from)!;
      const strategy = settleStrategy(input, from, to);
      const chained =
        graph.chaining &&
        strategy === forward &&
        from.slotGroup === to.slotGroup &&
        canChain(graph, from, node);
      const edge = { from, to, input, strategy, chained, chunks: ordering.roles.get(node) };
      from.outputs.push(edge);
      to.inputs.push(edge);
    }
  }

  const nodes = [...planned.values()];
  nodes.forEach(checkTagsAreRead);
  nodes.forEach(markWaitingSources);
  planEventTime(nodes);
  const chains: Chain[] = [];
  let subtaskCount = 0;
  for (const head of nodes.filter(({ inputs }) => !inputs[0]?.chained)) {
    const { parallelism, node } = head;
    const chain = { name: chainName(head), nodes: chainedFrom(head), parallelism };
    chains.push({ ...chain, firstSubtask: subtaskCount, onCaller: node.onCaller === true });
    subtaskCount += parallelism;
  }
  const edges = nodes.flatMap(({ inputs }) => inputs.filter((edge) => !edge.chained));
  const parallelism = graph.parallelism ?? defaultParallelism;
  const plan = { graph, nodes, chains, edges, subtaskCount, parallelism };
  return { ...plan, ...assignSlots(plan) };
}

/** The job-wide numbers of the subtasks that run a node. */
export function subtasksOf(plan: Plan, node: PlanNode): number[] {
  const { firstSubtask, parallelism } = chainOf(plan, node);
  return Array.from({ length: parallelism }, (_, index) => firstSubtask + index);
}

export function chainOf(plan: Plan, node: PlanNode): Chain {
  return plan.chains.find(({ nodes }) => nodes.includes(node))!;
}

/** The chain that a subtask runs. */
export function chainAt(plan: Plan, subtask: number): Chain {
  return plan.chains.findLast(({ firstSubtask }) => firstSubtask <= subtask)!;
}

/** As in Flink: that of its inputs, if they all have the same. */
function inheritedGroup(inputs: readonly PlanNode[]): string {
  const groups = new Set(inputs.map(({ slotGroup }) => slotGroup));
  return groups.size === 1 ? inputs[0].slotGroup : 'default';
}

function settleStrategy({ strategy }: Input, from: PlanNode, to: PlanNode): Strategy {
  const equal = from.parallelism === to.parallelism;
  if (strategy === inOrder && equal) return forward;
  if (strategy !== forward || equal) return strategy ?? (equal ? forward : rebalance);
  if (to.node.onCaller) return rebalance;
  throw new PlanError(
    `forward() cannot change parallelism, but ${from.name} has parallelism ${from.parallelism} and ` +
      `${to.name} has ${to.parallelism}. Make them equal, or use rebalance(), rescale(), shuffle(), broadcast() or global().`,
  );
}

function checkTagsAreRead({ node, name, outputs }: PlanNode): void {
  for (const { tagName } of node.definition.tags ?? []) {
    if (outputs.some(({ input }) => input.tag === tagName)) continue;
    throw new PlanError(
      `${name} sends records to the side output "${tagName}", but nothing reads it, so they would be lost. ` +
        'Call sideOutput(tag) on its stream and add a sink.',
    );
  }
}

function canChain(graph: Graph, from: PlanNode, to: GraphNode): boolean {
  if (to.inputs.length > 1 || to.chaining !== 'either-side') return false;
  if (from.node.chaining === 'never' || from.node.onCaller || to.onCaller) return false;
  // A chain's outputs all end together, and that of `take` must end while other branches go on.
  if (to.definition.bounded && chainForks(graph, from)) return false;
  // A burst cannot pause for a promise, but it can block on a full ring.
  return !(to.role !== 'source' && to.definition.waits && chainBursts(from));
}

function chainForks(graph: Graph, { node, inputs: [edge] }: PlanNode): boolean {
  return graph.readersOf(node) > 1 || (edge?.chained === true && chainForks(graph, edge.from));
}

function chainBursts({ node, inputs: [edge] }: PlanNode): boolean {
  if (node.role === 'source') return false;
  return node.definition.bursts !== undefined || (edge.chained && chainBursts(edge.from));
}

function chainedAfter(node: PlanNode): PlanNode[] {
  return node.outputs.filter((edge) => edge.chained).map((edge) => edge.to);
}

function chainedFrom(node: PlanNode): PlanNode[] {
  return [node, ...chainedAfter(node).flatMap(chainedFrom)];
}

function chainName(node: PlanNode): string {
  const branches = chainedAfter(node).map(chainName);
  if (branches.length === 0) return node.name;
  return `${node.name} -> ${branches.length > 1 ? `(${branches.join(', ')})` : branches[0]}`;
}
