import { PlanError, show } from '../../core/errors.js';
import type { GraphNode, Input } from '../../graph/graph.js';
import type { Plan, PlanNode } from '../../graph/plan.js';
import { relayOperator } from '../../operators/per-record.js';
import { inOrderOperator } from '../../operators/sequencing.js';
import { canonical } from './canonical.js';

function digest(pieces: Iterable<string>): string {
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  for (const piece of pieces) hash.update(piece);
  return hash.digest('hex').slice(0, 32);
}

/** As the job has it, whatever the parallelism. */
const writtenTag = ({ tag, mergedTag }: Input): string | undefined => tag ?? mergedTag;

/**
 * What ties each operator to its saved state: its uid or else, for an operator, the operators that lead to
 * it, so that an edit cannot hand it another's state. Sources and sinks check their own.
 */
export function identify(plan: Plan, tagOf = writtenTag): Map<PlanNode, string> {
  const identities = new Map<PlanNode, string>();
  const byNode = new Map<GraphNode, string>();
  const seen = new Map<string, number>();
  for (const planned of plan.nodes) {
    const { node } = planned;
    // The planner adds these as the parallelism requires.
    if (node.definition === inOrderOperator || node.definition === relayOperator) {
      byNode.set(node, byNode.get(node.inputs[0].from)!);
      continue;
    }
    const inputs =
      node.role === 'operator'
        ? node.inputs.map((input) => [byNode.get(input.from), tagOf(input)])
        : [];
    const base =
      node.uid === undefined
        ? digest([JSON.stringify([node.definition.name, inputs])])
        : `uid:${node.uid}`;
    const twins = seen.get(base) ?? 0;
    if (twins > 0 && node.uid !== undefined) {
      throw new PlanError(
        `Two operators have the uid ${show(node.uid)}. Give each one of its own.`,
      );
    }
    seen.set(base, twins + 1);
    byNode.set(node, `${base}#${twins}`);
    identities.set(planned, `${base}#${twins}`);
  }
  return identities;
}

/** Format 1 left out the tag of an edge that had been given a merge. */
export const identifyAsFormat1 = (plan: Plan): Map<PlanNode, string> =>
  identify(plan, ({ tag }) => tag);

/** Digests, because params may hold secrets. */
export function digestParams(params: unknown): Map<string, string> {
  const named: [string, unknown][] =
    params?.constructor === Object ? Object.entries(params) : [['params', params]];
  const given = named.filter(([, value]) => value !== undefined);
  return new Map(given.map(([name, value]) => [name, digest(canonical(value))]));
}
