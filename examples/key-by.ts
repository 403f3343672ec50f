// keyBy: all of a customer's orders meet in one subtask, which keeps the running total.
//   npx millrace run examples/key-by.ts
import { defineJob } from 'millrace';

export const runningTotals = defineJob(import.meta.url, (env) => {
  env
    .setParallelism(3)
    .fromCollection<[customer: string, amount: number]>([
      ['lilei', 10],
      ['lucy', 5],
      ['hanmeimei', 8],
      ['lilei', 20],
      ['lucy', 1],
      ['lilei', 30],
    ])
    .keyBy(([customer]) => customer)
    .sum(1)
    .print();
});
