import { availableParallelism } from 'node:os';
import { MIN_RING_BYTES } from '../channels/ring-layout.js';
import { checkInteger, checkOptions, checkText } from '../core/checks.js';
import { PlanError, show } from '../core/errors.js';

export interface RunOptions {
  /** Appears in the result. Defaults to the job file's name. */
  readonly name?: string;
  /** For operators that neither set their own nor get one from the env. Defaults to the core count. */
  readonly parallelism?: number;
  /** Cancels the job when aborted. */
  readonly signal?: AbortSignal;
  /** Makes `shuffle` and the first channel of `rebalance` repeatable. */
  readonly seed?: number;
  /** The size of every ring, a power of two. By default an edge's rings share a budget. */
  readonly channelBytes?: number;
}

const NAMES: readonly (keyof RunOptions)[] = [
  'name',
  'parallelism',
  'signal',
  'seed',
  'channelBytes',
];
const MAX_RING_BYTES = 1 << 23;

export function checkRunOptions(options: RunOptions): void {
  checkOptions('A run', options, NAMES);
  const { name, parallelism, signal, seed, channelBytes } = options;
  if (name !== undefined) checkText('The option name', name);
  if (parallelism !== undefined) checkInteger('The option parallelism', parallelism, 1);
  if (seed !== undefined) checkInteger('The option seed', seed);
  if (signal !== undefined && typeof signal?.addEventListener !== 'function') {
    throw new PlanError(`The option signal must be an AbortSignal, but is ${show(signal)}.`);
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
