import { Side } from '../core/flow.js';
import type { PlanNode } from './plan.js';

/**
 * Marks the sources that feed nothing but an input which is read second. They need not start until
 * then. Any other source must run, or it would starve its other readers, and its records are spooled.
 */
export function markWaitingSources(reader: PlanNode): void {
  const { node, inputs } = reader;
  if (node.role === 'source' || node.definition.readsFirst === undefined) return;
  const { readsFirst } = node.definition;
  const mark = (from: PlanNode): void => {
    if (from.outputs.length > 1) return;
    if (from.node.role === 'source') from.waitsFor.push(reader);
    for (const edge of from.inputs) mark(edge.from);
  };
  for (const { from, input } of inputs) if ((input.side ?? Side.Left) !== readsFirst) mark(from);
}
