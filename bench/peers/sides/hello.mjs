import { defineJob, isMain } from 'millrace';

export const hello = defineJob(import.meta.url, (env) => {
  env.setParallelism(3);
  env.fromElements('lilei', 'lili', 'lucy', 'hanmeimei', 'java', 'flink').shuffle().print();
});

if (isMain(import.meta.url)) await hello.execute();
