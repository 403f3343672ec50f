import type { Plan, PlanNode } from './plan.js';

/** A node of Flink's execution plan JSON. */
export interface ExecutionPlanNode {
  id: number;
  type: string;
  pact: 'Data Source' | 'Operator' | 'Data Sink';
  contents: string;
  parallelism: number;
  predecessors?: { id: number; ship_strategy: string; side: 'second' }[];
}

export interface ExecutionPlan {
  nodes: ExecutionPlanNode[];
}

const PACTS = { source: 'Data Source', operator: 'Operator', sink: 'Data Sink' } as const;

function describeNode({ node, name, parallelism, inputs }: PlanNode): ExecutionPlanNode {
  const described = {
    id: node.id,
    type: name,
    pact: PACTS[node.role],
    contents: name,
    parallelism,
  };
  if (inputs.length === 0) return described;
  const predecessors = inputs.map(({ from, strategy }) => ({
    id: from.node.id,
    ship_strategy: strategy.name,
    side: 'second' as const,
  }));
  return { ...described, predecessors };
}

/** Flink lists sinks last. */
export function describePlan(plan: Plan): ExecutionPlan {
  const isSink = (node: ExecutionPlanNode): number => Number(node.pact === PACTS.sink);
  return { nodes: plan.nodes.map(describeNode).sort((a, b) => isSink(a) - isSink(b)) };
}

/** The plan as lines of text, which must be the same in every thread. */
export function outline(plan: Plan): string[] {
  const lines = plan.nodes.map(({ name, parallelism, maxParallelism, inputs }) => {
    const edges = inputs.map(({ from, strategy, chained, input }) =>
      [from.node.id, strategy.name, chained && 'chained', input.combiner && 'combined']
        .filter(Boolean)
        .join(' '),
    );
    return `${name}, parallelism ${parallelism} of ${maxParallelism}, inputs [${edges.join(', ')}]`;
  });
  return [...lines, `classes [${plan.graph.classes.names.slice(2).join(', ')}]`];
}
