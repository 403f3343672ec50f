// A running count in keyed state, for each of a million keys.
import { defineJob, type RunOptions } from 'millrace';
import {
  startingClock,
  tallySink,
  timeJob,
  type Clock,
  type Tally,
} from '#internal/bench/checked-run.js';

const KEYS = 1_000_000;
const SUBTASKS = 2;

const job = defineJob(import.meta.url, (env, params: { records: number; clock: Clock }) => {
  const { records, clock } = params;
  env
    .setParallelism(SUBTASKS)
    .generate(
      records,
      startingClock(clock, SUBTASKS, (index) => `user-${index % KEYS}`),
    )
    .keyBy((user) => user)
    .map((_, ctx) => {
      const state = ctx.valueState<number>('count');
      const count = (state.get() ?? 0) + 1;
      state.set(count);
      return count;
    })
    .addSink(tallySink(clock, (count: number) => count));
});

export function countsOf(records: number): { records: number; expected: Tally } {
  let checksum = 0;
  for (let i = 0; i < records; i++) checksum = (checksum + Math.floor(i / KEYS) + 1) | 0;
  return { records, expected: { received: records, checksum } };
}

export function timeCounts(
  { records, expected }: ReturnType<typeof countsOf>,
  options: RunOptions,
) {
  return timeJob(job, { records }, expected, options);
}
