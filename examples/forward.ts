// forward: a record stays with its subtask, so both operators report the same index.
//   npx millrace run examples/forward.ts
import { defineJob } from 'millrace';

export const forwarded = defineJob(import.meta.url, (env) => {
  env
    .setParallelism(2)
    .fromSequence(1, 6)
    .map((n, ctx) => `${n} left subtask ${ctx.subtaskIndex}`)
    .forward()
    .map((text, ctx) => `${text} and reached subtask ${ctx.subtaskIndex}`)
    .print();
});
