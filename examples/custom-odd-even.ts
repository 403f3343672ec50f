// partitionCustom: odd numbers go to subtask 0 and even ones to 1. The other six get nothing.
//   npx millrace run examples/custom-odd-even.ts
import { defineJob } from 'millrace';

function oddOrEven(key: number, count: number): number {
  console.log(`${count} partitions`);
  return key % 2 === 1 ? 0 : 1;
}

export const oddEven = defineJob(import.meta.url, (env) => {
  env
    .setParallelism(8)
    .fromSequence(1, 10)
    .partitionCustom(oddOrEven, (n) => n)
    .map((n, ctx) => [ctx.subtaskIndex, n])
    .print();
});
