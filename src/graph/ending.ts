import { printJsonSink } from '../connectors/print.js';
import { PlanError } from '../core/errors.js';
import type { OperatorDefinition } from '../operators/operator.js';
import type { Graph } from './graph.js';

/** What becomes of the stream that a build function returns. */
export type Ending = 'discard' | 'stdout' | 'caller';

/** Adds the sink for an ending. `receive` runs on the caller; other threads only plan for it. */
export function addEnding(
  graph: Graph,
  ending: Ending,
  receive?: OperatorDefinition['create'],
): void {
  if (ending === 'stdout' && graph.result) {
    graph.add({ role: 'sink', definition: printJsonSink() }, graph.result);
  } else if (ending === 'caller') {
    if (!graph.result) {
      throw new PlanError(
        'There are no records to hand back: the build function must return a stream. ' +
          'Return one, or use execute() for a job that ends in sinks.',
      );
    }
    const definition = { name: 'Caller', create: receive! };
    const node = graph.add({ role: 'sink', definition }, graph.result);
    Object.assign(node, { parallelism: 1, onCaller: true });
  }
}
