// A map that costs a chosen time per record. One thread makes the records and one sums the results.
import { defineJob } from 'millrace';
import {
  startingClock,
  tallySink,
  timeJob,
  verify,
  type Clock,
  type Tally,
} from '#internal/bench/checked-run.js';
import { shapes, type Shape, type ShapeName } from '#internal/bench/shapes.js';
import { churn } from './churn.js';

interface Work {
  shape: ShapeName;
  records: number;
  /** Steps of `churn` per record. */
  steps: number;
}

export type CheckedWork = Work & { expected: Tally };

export function plainLoop({ shape, records, steps }: Work): Tally {
  const { make, digest }: Shape = shapes[shape];
  let checksum = 0;
  for (let i = 0; i < records; i++) checksum = (checksum + churn(digest(make(i)), steps)) | 0;
  return { received: records, checksum };
}

export function loop(work: CheckedWork): number {
  const started = performance.now();
  verify(plainLoop(work), work.expected);
  return performance.now() - started;
}

const workJob = defineJob(import.meta.url, (env, params: Work & { clock: Clock }) => {
  const { records, steps, clock } = params;
  const { make, digest }: Shape = shapes[params.shape];
  env
    .generate(records, startingClock(clock, 1, make))
    .setParallelism(1)
    .map((record) => churn(digest(record), steps))
    .addSink(tallySink(clock, (result: number) => result))
    .setParallelism(1);
});

export const millrace = (work: CheckedWork) => timeJob(workJob, work, work.expected);
