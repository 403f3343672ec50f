import { availableParallelism } from 'node:os';
import { MIN_RING_BYTES } from '../channels/ring-layout.js';
import type { JobInput } from '../connectors/caller-input.js';
import { isAsyncIterable, isIterable } from '../connectors/iteration.js';
import { checkFunction, checkInteger, checkOptions, checkText } from '../core/checks.js';
import { PlanError, show } from '../core/errors.js';
import { LONGEST_TIMER_MS } from '../core/numbers.js';
import type { JobProgress } from './progress.js';

export interface CheckpointOptions {
  /** A run resumes from the newest checkpoint here, and a finished job leaves none. */
  readonly dir: string;
  /** From the end of one checkpoint to the start of the next. By default a second, or more if they are slow. */
  readonly intervalMs?: number;
}

export interface RunOptions {
  /** Appears in the result. Defaults to the job file's name. */
  readonly name?: string;
  /** For operators that neither set their own nor get one from the env. Defaults to the core count. */
  readonly parallelism?: number;
  /** Cancels the job when aborted. */
  readonly signal?: AbortSignal;
  /** Makes `shuffle` and the first channel of `rebalance` repeatable. */
  readonly seed?: number;
  /** What `env.fromInput(name)` reads, by name. */
  readonly inputs?: Readonly<Record<string, JobInput>>;
  /** The most that each worker thread may keep on its heap. Defaults to the calling thread's limit. */
  readonly maxHeapMb?: number;
  /** Runs the whole job on the calling thread, for debuggers and unit tests. */
  readonly singleThread?: boolean;
  /** Keeps the threads this long after a successful run, for the job's next run with this option. */
  readonly keepAliveMs?: number;
  /** Called four times a second, and once more at the end. If it throws, the job is cancelled with that. */
  readonly onProgress?: (progress: JobProgress) => void;
  /** Saves the job's progress, so that it can carry on after a crash or a `stop()`. */
  readonly checkpoint?: CheckpointOptions;
  /** The size of every ring, a power of two. By default an edge's rings share a budget. */
  readonly channelBytes?: number;
}

const NAMES: readonly (keyof RunOptions)[] = [
  'name',
  'parallelism',
  'signal',
  'seed',
  'inputs',
  'maxHeapMb',
  'singleThread',
  'keepAliveMs',
  'onProgress',
  'checkpoint',
  'channelBytes',
];
export const MIN_HEAP_MB = 32;
const MAX_RING_BYTES = 1 << 23;

export function checkRunOptions(options: RunOptions): void {
  checkOptions('A run', options, NAMES);
  const { name, parallelism, signal, seed, inputs, singleThread, keepAliveMs, channelBytes } =
    options;
  if (name !== undefined) checkText('The option name', name);
  if (parallelism !== undefined) checkInteger('The option parallelism', parallelism, 1);
  if (seed !== undefined) checkInteger('The option seed', seed);
  if (options.maxHeapMb !== undefined)
    checkInteger('The option maxHeapMb', options.maxHeapMb, MIN_HEAP_MB, 2 ** 24);
  if (signal !== undefined && typeof signal?.addEventListener !== 'function') {
    throw new PlanError(`The option signal must be an AbortSignal, but is ${show(signal)}.`);
  }
  if (
    inputs !== undefined &&
    (typeof inputs !== 'object' || inputs === null || isIterable(inputs) || isAsyncIterable(inputs))
  ) {
    throw new PlanError(
      `The option inputs must name each input, as in { inputs: { rows } }, but is ${show(inputs)}.`,
    );
  }
  if (singleThread !== undefined && typeof singleThread !== 'boolean') {
    throw new PlanError(
      `The option singleThread must be true or false, but is ${show(singleThread)}.`,
    );
  }
  if (keepAliveMs !== undefined)
    checkInteger('The option keepAliveMs', keepAliveMs, 0, LONGEST_TIMER_MS);
  if (options.onProgress !== undefined) checkFunction('The option onProgress', options.onProgress);
  if (options.checkpoint !== undefined) {
    checkOptions('The option checkpoint', options.checkpoint, ['dir', 'intervalMs']);
    const { dir, intervalMs = 1 } = options.checkpoint;
    checkText("The checkpoint's dir", dir);
    checkInteger("The checkpoint's intervalMs", intervalMs, 1, LONGEST_TIMER_MS);
  }
  if (channelBytes !== undefined) {
    checkInteger('The option channelBytes', channelBytes, MIN_RING_BYTES, MAX_RING_BYTES);
    if (channelBytes & (channelBytes - 1)) {
      throw new PlanError(
        `The option channelBytes must be a power of two, but is ${channelBytes}.`,
      );
    }
  }
}

export function defaultParallelism(options: RunOptions): number {
  return options.parallelism ?? availableParallelism();
}
