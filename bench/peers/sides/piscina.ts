// The map of work.ts on a warm piscina pool, with numbers batched by hand in typed arrays.
import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import { verify } from '#internal/bench/checked-run.js';
import type { CheckedWork } from './work.js';

export const BATCH = 1000;
const THREADS = availableParallelism();
/** Each thread has its next batch waiting, so that it never idles. */
const BATCHES_PER_THREAD = 2;

let pool: Piscina | undefined;

/** A process runs one side, so it needs one pool, which stays warm from run to run. */
export function warmPool(module: string, name: string): Piscina {
  return (pool ??= new Piscina({
    filename: new URL(module, import.meta.url).href,
    name,
    minThreads: THREADS,
    maxThreads: THREADS,
    concurrentTasksPerWorker: BATCHES_PER_THREAD,
  }));
}

/** Runs enough copies of `feed` to keep the pool busy, and gives the milliseconds they took. */
export async function timeFeeding(feed: () => Promise<void>): Promise<number> {
  const started = performance.now();
  await Promise.all(Array.from({ length: THREADS * BATCHES_PER_THREAD }, feed));
  return performance.now() - started;
}

export async function piscina({ records, steps, expected }: CheckedWork): Promise<number> {
  const warm = warmPool('churn.js', 'churnBatch');
  let next = 0;
  let received = 0;
  let checksum = 0;

  async function feed(): Promise<void> {
    while (next < records) {
      const batch = new Float64Array(Math.min(BATCH, records - next));
      for (let i = 0; i < batch.length; i++) batch[i] = next++;
      const results: Float64Array = await warm.run({ batch, steps });
      received += results.length;
      for (let i = 0; i < results.length; i++) checksum = (checksum + results[i]) | 0;
    }
  }

  const ms = await timeFeeding(feed);
  verify({ received, checksum }, expected);
  return ms;
}
