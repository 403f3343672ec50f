// What every timed job shares: a clock across threads, and a tally that shows the result is right.
import type { JobResult } from '../engine/metrics.js';
import type { RunOptions } from '../engine/options.js';
import type { Context } from '../operators/context.js';

/** How many records the sinks got, and the sum of their digests in 32 bits. */
export interface Tally {
  received: number;
  checksum: number;
}

export function verify(actual: Tally, expected: Tally): void {
  const describe = (tally: Tally) =>
    `${tally.received} records with checksum ${tally.checksum | 0}`;
  if (describe(actual) !== describe(expected)) {
    throw new Error(`Wrong result: expected ${describe(expected)}, but got ${describe(actual)}.`);
  }
}

/** The earliest start and the latest end that any thread reported, in shared memory. */
export type Clock = BigInt64Array;
const START = 0;
const END = 1;

export const createClock = (): Clock => new BigInt64Array(new SharedArrayBuffer(16));

export function startClock(clock: Clock): void {
  Atomics.compareExchange(clock, START, 0n, process.hrtime.bigint());
}

export function stopClock(clock: Clock): void {
  const now = process.hrtime.bigint();
  let latest = 0n;
  while (latest < now) latest = Atomics.compareExchange(clock, END, latest, now);
}

export const elapsedMs = (clock: Clock): number => Number(clock[END] - clock[START]) / 1e6;

/** A source function for `generate` that starts the clock. Subtask i makes record i first. */
export function startingClock<T>(clock: Clock, subtasks: number, make: (index: number) => T) {
  return (index: number): T => {
    if (index < subtasks) startClock(clock);
    return make(index);
  };
}

/** Tallies its records and stops the clock. Its twin on Flink is `Harness.Check`. */
export function tallySink<T>(clock: Clock, digest: (record: T) => number) {
  let received = 0;
  let checksum = 0;
  return {
    write(record: T) {
      received++;
      checksum = (checksum + digest(record)) | 0;
    },
    end(ctx: Context) {
      stopClock(clock);
      ctx.counter('received').add(received);
      ctx.counter('checksum').add(checksum >>> 0);
    },
  };
}

/** Runs a job that ends in `tallySink`, checks the tally and gives the clock's milliseconds. */
export async function timeJob<P>(
  job: { execute(params: P & { clock: Clock }, options?: RunOptions): Promise<JobResult> },
  params: P,
  expected: Tally,
  options?: RunOptions,
): Promise<number> {
  const clock = createClock();
  const { counters } = await job.execute({ ...params, clock }, options);
  verify({ received: counters.received, checksum: counters.checksum }, expected);
  return elapsedMs(clock);
}
