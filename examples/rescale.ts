// rescale: each source subtask deals only to its own share of the map subtasks.
//   npx millrace run examples/rescale.ts
//   npx millrace run examples/rescale.ts from:=4 to:=2
//   npx millrace run examples/rescale.ts from:=2 to:=3
import { defineJob } from 'millrace';

export const rescaled = defineJob(
  import.meta.url,
  (env, { from = 2, to = 4 }: { from?: number; to?: number }) => {
    env
      .setParallelism(from)
      .fromSequence(1, 10)
      .rescale()
      .map((n, ctx) => [ctx.subtaskIndex, n])
      .setParallelism(to)
      .print()
      .setParallelism(to);
  },
);
