// Plain JavaScript, so that the tests can import it too.
import { GCProfiler, getHeapStatistics } from 'node:v8';

const ROUNDS = 5;

/**
 * Heap bytes that `run(calls)` allocates per call once it is optimised. Code that allocates nothing
 * scores under 0.05. The least of several rounds counts, since the compiler allocates too.
 *
 * @param {(calls: number) => unknown} run Must use its results, or V8 removes the work.
 * @param {number} [calls]
 * @returns {number}
 */
export function bytesPerCall(run, calls = 1_000_000) {
  for (let i = 0; i < 200; i++) run(1000);
  const rounds = Array.from({ length: ROUNDS }, () => allocatedBytes(() => run(calls)));
  return Math.min(...rounds) / calls;
}

/**
 * The heap's growth during `work`, plus what collections freed meanwhile.
 *
 * @param {() => unknown} work
 */
function allocatedBytes(work) {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  work();
  let bytes = getHeapStatistics().used_heap_size - before;
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  }
  return bytes;
}
