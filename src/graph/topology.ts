import { chainOf, type Plan, type PlanEdge, type PlanNode } from './plan.js';

/** An edge with more subtasks than this at either end has too many channels to draw. */
const MOST_WIRED_SUBTASKS = 8;

export interface TopologyOperator {
  /** As in the plan JSON. */
  id: number;
  /** With `Source: ` or `Sink: ` in front, as in the metrics. */
  name: string;
  role: 'source' | 'operator' | 'sink';
  /** The id of the operator in this chain that calls it. Left out for the chain's head. */
  after?: number;
  /** The side output of `after` that it reads. */
  tag?: string;
}

/** Operators that call each other directly. */
export interface TopologyChain {
  name: string;
  /** Head first, then each branch in turn. */
  operators: TopologyOperator[];
  parallelism: number;
  /** Where this chain's subtasks start in `JobMetrics.subtasks`. */
  firstSubtask: number;
  /** The worker thread of subtask 0, counted from 0. Subtask i runs in thread `firstThread + i`. */
  firstThread?: number;
  /** It runs on the thread that started the job, and has no `firstThread`. */
  onCaller: boolean;
}

export interface TopologyEnd {
  /** An index into `Topology.chains`. */
  chain: number;
  /** An index into that chain's `operators`. */
  operator: number;
}

/** An edge between two chains. */
export interface TopologyEdge {
  from: TopologyEnd;
  to: TopologyEnd;
  /** As in the plan JSON: `HASH`, `REBALANCE` and so on. */
  strategy: string;
  /** The side output that it carries. */
  tag?: string;
  /** Records with the same key are combined before they cross. */
  combined: boolean;
  /** For each upstream subtask, those that it has channels to. Left out above 8 subtasks a side. */
  wiring?: number[][];
}

/** A job's shape, as plain data. `edges` is in the order of `JobMetrics.edges`. */
export interface Topology {
  chains: TopologyChain[];
  edges: TopologyEdge[];
}

export function topologyOf(plan: Plan): Topology {
  return {
    chains: plan.chains.map(({ nodes, ...chain }, index) => ({
      ...chain,
      ...(!chain.onCaller && { firstThread: plan.firstThreads[index] }),
      operators: nodes.map(operatorOf),
    })),
    edges: plan.edges.map((edge) => edgeOf(plan, edge)),
  };
}

function operatorOf({ node: { id, role }, name, inputs: [edge] }: PlanNode): TopologyOperator {
  return { id, name, role, ...(edge?.chained && { after: edge.from.node.id, ...tagOf(edge) }) };
}

function tagOf({ input: { tag } }: PlanEdge): { tag?: string } {
  return tag === undefined ? {} : { tag };
}

function edgeOf(plan: Plan, edge: PlanEdge): TopologyEdge {
  const { from, to, strategy, input } = edge;
  const end = (node: PlanNode): TopologyEnd => {
    const chain = chainOf(plan, node);
    return { chain: plan.chains.indexOf(chain), operator: chain.nodes.indexOf(node) };
  };
  const targets = (_: unknown, index: number): number[] =>
    strategy.wiring(index, from.parallelism, to.parallelism);
  const small = Math.max(from.parallelism, to.parallelism) <= MOST_WIRED_SUBTASKS;
  return {
    from: end(from),
    to: end(to),
    strategy: strategy.name,
    ...tagOf(edge),
    combined: input.combiner !== undefined,
    ...(small && { wiring: Array.from({ length: from.parallelism }, targets) }),
  };
}
