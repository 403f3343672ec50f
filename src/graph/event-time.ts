import { PlanError } from '../core/errors.js';
import { Side } from '../core/flow.js';
import type { PlanEdge, PlanNode } from './plan.js';
import { isBounded, sourcesOf } from './boundedness.js';

function definitionOf({ node }: PlanNode) {
  return node.role === 'source' ? undefined : node.definition;
}

/** Settles which edges carry event time, and refuses jobs whose time cannot work. `nodes` are in order. */
export function planEventTime(nodes: readonly PlanNode[]): void {
  /** The nodes whose timestamps each node's records carry. */
  const assigners = new Map<PlanNode, PlanNode[]>();
  /** Nodes none of whose records lack a timestamp, as far as the graph shows. */
  const whollyTimed = new Set<PlanNode>();

  for (const node of nodes) {
    const { timestamps, time } = definitionOf(node) ?? {};
    const upstream = [...new Set(node.inputs.flatMap(({ from }) => assigners.get(from)!))];
    const sideIsTimed = (side: Side): boolean => {
      const edges = node.inputs.filter(({ input }) => (input.side ?? Side.Left) === side);
      return edges.length > 0 && edges.every(({ from }) => whollyTimed.has(from));
    };
    assigners.set(node, timestamps ? [node] : upstream);
    node.timed = assigners.get(node)!.length > 0;
    if (timestamps || sideIsTimed(Side.Left) || sideIsTimed(Side.Right)) whollyTimed.add(node);

    if (timestamps === 'until-end') checkBounded(node);
    if (timestamps === 'with-watermarks') {
      const sources = sourcesOf(node.node.inputs);
      for (const other of nodes) other.repeatable ||= sources.includes(other.node);
    }
    if (time === 'needs')
      checkTimed(
        node,
        node.inputs.find(({ from }) => !whollyTimed.has(from)),
      );
    const paced = time === undefined ? [] : upstream.filter(canBeHeldBack);
    for (const assigner of paced) {
      for (const peer of time === 'needs' ? paced : [assigner]) assigner.pacesWith.add(peer);
    }
  }
}

function checkBounded({ node, name }: PlanNode): void {
  if (isBounded(node.inputs)) return;
  throw new PlanError(
    `${name} has no outOfOrdernessMs, so time would move only at the end of its input, which is not known to be ` +
      'bounded. Give assignTimestamps { outOfOrdernessMs }, or give the source { bounded: true } if it ends.',
  );
}

function checkTimed({ name }: PlanNode, untimed: PlanEdge | undefined): void {
  if (untimed === undefined) return;
  throw new PlanError(
    `${name} works in event time, but the records of ${untimed.from.name} have no timestamps. ` +
      'Call assignTimestamps((record) => milliseconds) on that stream first, or use untilEnd().',
  );
}

/** Holding it must hold one subtask of one source and nothing else, or a peer could starve. */
function canBeHeldBack(assigner: PlanNode): boolean {
  if (definitionOf(assigner)!.timestamps !== 'with-watermarks') return false;
  let node = assigner;
  while (node.inputs.length === 1) {
    const { from, strategy } = node.inputs[0];
    if (strategy.name !== 'FORWARD' || definitionOf(from)?.timestamps) return false;
    if (from.outputs.filter(({ input }) => input.tag === undefined).length > 1) return false;
    node = from;
  }
  return node.node.role === 'source' && !node.ordered && node.waitsFor.length === 0;
}
