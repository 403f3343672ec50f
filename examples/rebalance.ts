// rebalance: a filter leaves three subtasks with 30, 6 and 0 records; dealing them out gives 12 each.
//   npx millrace run examples/rebalance.ts
import { defineJob, type DataStream } from 'millrace';

function countPerSubtask(stream: DataStream<number>): DataStream<string> {
  let count = 0; // The build function runs once per subtask, so each has its own.
  return stream.process<string>({
    process: () => void count++,
    end: (ctx) => ctx.emit(`${count} records`),
  });
}

export const rebalanced = defineJob(import.meta.url, (env) => {
  const skewed = env
    .setParallelism(3)
    .fromSequence(1, 90)
    .filter((n) => n <= 36);

  countPerSubtask(skewed).print('before');
  countPerSubtask(skewed.rebalance()).print('after');
});
