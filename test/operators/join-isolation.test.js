import { test } from 'node:test';
import { defineJob, untilEnd } from 'millrace';
import { assertSameRecords, deadline } from '../support/jobs.js';

test("a join function's changes do not reach later pairs", deadline, async () => {
  const job = defineJob(import.meta.url, (env) => {
    const side = (...numbers) => env.fromCollection(numbers.map((n) => ({ n }))).keyBy(() => 0);
    return side(1, 2).join(side(10, 20), untilEnd(), (left, right) => {
      left.n += right.n;
      right.n = 0;
      return left.n;
    });
  });
  assertSameRecords(await job.collect({}, { singleThread: true }), [11, 21, 12, 22]);
});
