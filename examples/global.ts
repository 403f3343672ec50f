// global: four subtasks send everything to one, which sorts it when the input ends.
//   npx millrace run examples/global.ts
import { defineJob } from 'millrace';

export const sorted = defineJob(import.meta.url, (env) => {
  const all: number[] = [];
  env
    .setParallelism(4)
    .fromSequence(1, 10)
    .map((n) => (n * 7) % 11) // 7, 3, 10, 6, ...
    .global()
    .process<number>({
      process: (n) => void all.push(n),
      end: (ctx) => all.sort((a, b) => a - b).forEach((n) => ctx.emit(n)),
    })
    .print();
});
