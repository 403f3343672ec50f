import { GCProfiler, getHeapStatistics } from 'node:v8';

const ROUNDS = 5;

/**
 * Heap bytes that `run(calls)` allocates per call once it is optimised. Code that allocates nothing
 * scores under 0.05. The least of several rounds counts, since the compiler allocates too.
 *
 * @param run Must use its results, or V8 removes the work.
 */
export function bytesPerCall(run: (calls: number) => unknown, calls = 1_000_000): number {
  for (let i = 0; i < 200; i++) run(1000);
  const rounds = Array.from({ length: ROUNDS }, () => {
    const stop = watchAllocation();
    run(calls);
    return stop();
  });
  return Math.max(0, Math.min(...rounds)) / calls;
}

/** Its result, called once, gives the heap's growth since, plus what collections freed meanwhile. */
export function watchAllocation(): () => number {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  return () => {
    let bytes = getHeapStatistics().used_heap_size - before;
    for (const { beforeGC, afterGC } of profiler.stop().statistics) {
      bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
    }
    return bytes;
  };
}
