import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { MB } from '../workers/garbage.js';
import type { HeapBudget } from '../workers/heap-watch.js';

/** Room above twice the limit, so that even V8's largest table can double once more. */
const HEADROOM_MB = 1024;
/** The rest is for garbage, buffers, the calling thread and other programs. */
const MACHINE_SHARE = 0.7;

/** What each of a pool's workers may hold, and the larger heap that V8 must allow it. */
export function heapBudgets(
  threadCount: number,
  limitMb = Math.floor(getHeapStatistics().heap_size_limit / MB),
): { budgets: HeapBudget[]; roomMb: number } {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const machineMb = Math.floor((memory / MB) * MACHINE_SHARE);
  const perThread = (): Int32Array => new Int32Array(new SharedArrayBuffer(4 * threadCount));
  const common = { limitMb, machineMb, used: perThread(), live: perThread() };
  return {
    budgets: Array.from({ length: threadCount }, (_, index) => ({ ...common, index })),
    roomMb: 2 * limitMb + HEADROOM_MB,
  };
}
