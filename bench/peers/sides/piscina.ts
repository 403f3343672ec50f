// The map of work.ts on a warm piscina pool, with numbers batched by hand in typed arrays.
import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import { verify } from '../../checked-run.js';
import type { CheckedWork } from './work.js';

const BATCH = 1000;
const THREADS = availableParallelism();
/** Each thread has its next batch waiting, so that it never idles. */
const BATCHES_PER_THREAD = 2;

let pool: Piscina | undefined;

export async function piscina({ records, steps, expected }: CheckedWork): Promise<number> {
  const warm = (pool ??= new Piscina({
    filename: new URL('churn.js', import.meta.url).href,
    name: 'churnBatch',
    minThreads: THREADS,
    maxThreads: THREADS,
    concurrentTasksPerWorker: BATCHES_PER_THREAD,
  }));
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

  const started = performance.now();
  await Promise.all(Array.from({ length: THREADS * BATCHES_PER_THREAD }, feed));
  const ms = performance.now() - started;
  verify({ received, checksum }, expected);
  return ms;
}
