import { inputSource } from '../connectors/caller-input.js';
import type { BoundedOption } from '../connectors/iterables.js';
import { checkOptions, checkText } from '../core/checks.js';
import { PlanError, show } from '../core/errors.js';
import type { Graph, GraphNode } from './graph.js';

/** Adds the source that reads one of `options.inputs`, on the calling thread. */
export function addInput(graph: Graph, name: string, options: BoundedOption): GraphNode {
  checkText("fromInput's name", name);
  checkOptions('fromInput', options, ['bounded']);
  if (graph.inputsRead.has(name)) {
    throw new PlanError(
      `fromInput(${show(name)}) is called twice, but an input can be read only once. ` +
        'Keep the stream in a variable, and use that twice.',
    );
  }
  graph.inputsRead.add(name);
  const definition = inputSource(name, graph.inputs.get(name), options.bounded);
  return Object.assign(graph.add({ role: 'source', definition }, []), { onCaller: true });
}

/** Refuses a run whose `options.inputs` are not exactly those that the graph reads. */
export function checkInputsMatch({ inputs, inputsRead }: Graph): void {
  const missing = [...inputsRead].find((name) => !inputs.has(name));
  if (missing !== undefined) {
    const given = [...inputs.keys()].map((name) => show(name)).join(', ') || 'none';
    throw new PlanError(
      `The job reads the input ${show(missing)}, but was given ${given}. Pass it in the second ` +
        `argument: job.collect(params, { inputs: { ${show(missing)}: records } }).`,
    );
  }
  const unused = [...inputs.keys()].find((name) => !inputsRead.has(name));
  if (unused !== undefined) {
    throw new PlanError(
      `The job was given the input ${show(unused)}, but never reads it. ` +
        `Call env.fromInput(${show(unused)}), or leave it out.`,
    );
  }
}
