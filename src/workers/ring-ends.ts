import { EdgeWriter } from '../channels/edge-writer.js';
import { InputGate } from '../channels/input-gate.js';
import type { ReadingOrder } from '../channels/second-input.js';
import { Spool } from '../channels/spool.js';
import { type Flow, type Head, Side } from '../core/flow.js';
import type { Plan, PlanEdge, PlanNode } from '../graph/plan.js';
import type { OperatorDefinition } from '../operators/operator.js';
import { murmur } from '../partitioning/key-groups.js';
import { KeySampler } from '../partitioning/key-sample.js';
import type { Board } from './board.js';
import type { SubtaskSpec } from './protocol.js';

// Gives a task its input and outputs, over the rings that the calling thread has laid out.

interface Surroundings {
  readonly plan: Plan;
  readonly spec: SubtaskSpec;
  readonly subtaskIndex: number;
  readonly board: Board;
  readonly seed: number;
  readonly flow: Flow;
}

export function openWriter(around: Surroundings, edge: PlanEdge): EdgeWriter {
  const { plan, spec, subtaskIndex, board, seed, flow } = around;
  const index = plan.edges.indexOf(edge);
  const end = spec.outputs.find((output) => output.edge === index)!;
  return new EdgeWriter({
    ...end,
    sampler: end.keySamples && new KeySampler(end.keySamples, subtaskIndex),
    strategy: edge.strategy,
    chunks: edge.chunks,
    timed: edge.from.timed,
    maxParallelism: edge.to.maxParallelism,
    seed: murmur(murmur(murmur(seed) ^ index) ^ spec.id),
    classes: plan.graph.classes,
    bellOf: (subtask) => board.bell(subtask),
    flow,
  });
}

export function openGate(around: Surroundings, node: PlanNode, head: Head): InputGate {
  const { plan, spec, board, flow } = around;
  const edges = spec.inputs.map((end) => {
    const { from, input } = plan.edges[end.edge];
    return { ...end, side: input.side ?? Side.Left, timed: from.timed === true };
  });
  const setup = {
    subtask: spec.id,
    edges,
    merges: node.inputs.some(({ chunks }) => chunks === 'merges'),
    order: readingOrder(around, node),
    classes: plan.graph.classes,
    bellOf: (subtask: number) => board.bell(subtask),
    attention: flow.attention,
  };
  return new InputGate(setup, head);
}

function readingOrder(around: Surroundings, node: PlanNode): ReadingOrder | undefined {
  const { readsFirst: first, continuesTime = false } = node.node.definition as OperatorDefinition;
  if (first === undefined) return undefined;
  const { parallelism, maxParallelism, inputs } = node;
  const { strategy } = inputs.find(({ input }) => (input.side ?? Side.Left) !== first)!;
  const router = strategy.routesByRecord
    ? strategy.createPartitioner({ channelCount: parallelism, maxParallelism, seed: 0 })
    : undefined;
  const spool = new Spool(around.plan.graph.classes, (record, savedBy, savedCount) => {
    // Where the record picks the subtask, it must pick again at another parallelism.
    const picked = savedCount === parallelism ? undefined : router?.selectChannel(record);
    return (picked ?? savedBy % parallelism) === around.subtaskIndex;
  });
  const onFirstEnded = (): void => around.board.releaseSources(around.spec.id);
  return { first, continuesTime, spool, onFirstEnded };
}
