// broadcast: every subtask gets every record.
//   npx millrace run examples/broadcast.ts
import { defineJob } from 'millrace';

export const broadcasted = defineJob(import.meta.url, (env) => {
  env.setParallelism(3).fromElements('reload', 'flush').broadcast().print();
});
