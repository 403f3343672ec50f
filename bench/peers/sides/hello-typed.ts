import { defineJob } from 'millrace';

const names: string[] = ['lilei', 'lili', 'lucy', 'hanmeimei', 'java', 'flink'];

export const hello = defineJob(import.meta.url, (env) => {
  env
    .setParallelism(3)
    .fromElements(...names)
    .shuffle()
    .print();
});
