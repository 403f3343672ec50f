// shuffle: each record goes to a random subtask. Without it, the edge from the one source subtask
// to the three map subtasks is a rebalance, and each gets exactly two names.
//   npx millrace run examples/shuffle.ts
//   npx millrace run examples/shuffle.ts shuffle:=false
import { defineJob } from 'millrace';

export const shuffled = defineJob(import.meta.url, (env, params: { shuffle?: boolean }) => {
  const names = env
    .setParallelism(3)
    .fromElements('lilei', 'lili', 'lucy', 'hanmeimei', 'java', 'flink');

  (params.shuffle === false ? names : names.shuffle())
    .map((name, ctx) => [ctx.subtaskIndex, name])
    .print('mapDS::');
});
