import { types } from 'node:util';
import { PlanError, show } from '../../core/errors.js';
import type { GraphNode } from '../../graph/graph.js';
import type { Plan, PlanNode } from '../../graph/plan.js';
import { relayOperator } from '../../operators/per-record.js';
import { inOrderOperator } from '../../operators/sequencing.js';

function digest(text: string): string {
  return process
    .getBuiltinModule('node:crypto')
    .createHash('sha256')
    .update(text)
    .digest('hex')
    .slice(0, 32);
}

/**
 * What ties each step to its saved state: its uid or else, for an operator, the steps that lead to
 * it, so that an edit cannot hand it another's state. Sources and sinks check their own.
 */
export function identify(plan: Plan): Map<PlanNode, string> {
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
      node.role === 'operator' ? node.inputs.map(({ from, tag }) => [byNode.get(from), tag]) : [];
    const base =
      node.uid === undefined
        ? digest(JSON.stringify([node.definition.name, inputs]))
        : `uid:${node.uid}`;
    const twins = seen.get(base) ?? 0;
    if (twins > 0 && node.uid !== undefined) {
      throw new PlanError(`Two steps have the uid ${show(node.uid)}. Give each one of its own.`);
    }
    seen.set(base, twins + 1);
    byNode.set(node, `${base}#${twins}`);
    identities.set(planned, `${base}#${twins}`);
  }
  return identities;
}

/** Digests, because params may hold secrets. */
export function digestParams(params: unknown): Map<string, string> {
  const named: [string, unknown][] =
    params?.constructor === Object ? Object.entries(params) : [['params', params]];
  const given = named.filter(([, value]) => value !== undefined);
  return new Map(given.map(([name, value]) => [name, digest(canonical(value, []))]));
}

/** The same text for equal values, whatever the order of their fields. Shared memory is not a value. */
function canonical(value: unknown, outer: readonly unknown[]): string {
  if (typeof value !== 'object' || value === null)
    return `${typeof value} ${JSON.stringify(String(value))}`;
  if (outer.includes(value)) return 'cycle';
  const view = types.isAnyArrayBuffer(value) ? new Uint8Array(value) : value;
  if (ArrayBuffer.isView(view)) {
    if (types.isSharedArrayBuffer(view.buffer)) return 'shared';
    return Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString('base64');
  }
  if (types.isDate(value)) return `date ${value.getTime()}`;
  if (types.isRegExp(value)) return String(value);
  const path = [...outer, value];
  if (Symbol.iterator in value)
    return `[${Array.from(value as Iterable<unknown>, (item) => canonical(item, path))}]`;
  const fields = Object.entries(value).map(
    ([name, field]) => JSON.stringify(name) + canonical(field, path),
  );
  return `{${fields.sort()}}`;
}
