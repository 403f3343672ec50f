import type { PlanNode } from '../graph/plan.js';
import { Side } from '../operators/operator.js';
import type { SubtaskPart } from '../operators/saved-state.js';
import type { Spool } from './spool.js';

/** The records that wait for a node's first input to end, as checkpoints see them. */
export function savedSpool(spool: Spool, reader: PlanNode, subtaskIndex: number): SubtaskPart {
  const { node, inputs, parallelism, maxParallelism } = reader;
  const readsFirst = node.role === 'source' ? undefined : node.definition.readsFirst;
  const { strategy } = inputs.find(({ input }) => (input.side ?? Side.Left) !== readsFirst)!;
  return {
    kind: 'subtask',
    save: () => (spool.isEmpty ? undefined : spool.peekAll()),
    restore(saved) {
      // Where the record picks the subtask, it must pick again at another parallelism.
      const router =
        strategy.routesByRecord && saved.length !== parallelism
          ? strategy.createPartitioner({ channelCount: parallelism, maxParallelism, seed: 0 })
          : undefined;
      (saved as (unknown[][] | undefined)[]).forEach((batches = [], old) => {
        const isOwn = (record: unknown): boolean =>
          (router?.selectChannel(record) ?? old % parallelism) === subtaskIndex;
        for (const batch of batches) spool.refill(batch, isOwn);
      });
    },
  };
}
