import type { MessagePort } from 'node:worker_threads';
import type { RingSpec } from '../channels/ring-layout.js';
import type { StreamSharing } from '../connectors/standard-streams.js';
import type { Ending } from '../graph/ending.js';
import type { Failure } from './failure.js';
import type { SentParams } from './params.js';
import type { RestoredStep, Snapshot } from './snapshot.js';
import type { HeapBudget } from './heap-watch.js';

// Everything that the calling thread and a subtask say to each other, beside shared memory.

/** One subtask's rings on one edge between chains. */
export interface EdgeEnd {
  /** An index into `Plan.exchanges`. */
  readonly exchange: number;
  readonly buffer: SharedArrayBuffer;
  readonly rings: readonly RingSpec[];
  /** Where each writer of a keyBy leaves a sample of its keys. */
  readonly keySamples?: SharedArrayBuffer;
}

export interface SubtaskSpec {
  /** Its number across the job. */
  readonly id: number;
  readonly board: SharedArrayBuffer;
  readonly inputs: readonly EdgeEnd[];
  readonly outputs: readonly EdgeEnd[];
  /** What each node's coordinator shares, by node id. */
  readonly shared: ReadonlyMap<number, unknown>;
  readonly seed: number;
  readonly streams: StreamSharing;
  /** Set if checkpoints are on. `resumedFrom` is 0 in a fresh run; `steps` are by node id. */
  readonly checkpoints?: {
    readonly resumedFrom: number;
    readonly steps: ReadonlyMap<number, RestoredStep>;
    /** The `maxParallelism` of each of `Plan.nodes`, which the checkpoint may have changed. */
    readonly keyGroups: readonly number[];
  };
}

/** How to find a job and arrive at the caller's plan. */
export interface JobSpec extends SentParams {
  readonly url: string;
  readonly index: number;
  readonly source: string;
  /** What a build needs to know of `options.inputs`. */
  readonly inputs: ReadonlyMap<string, { readonly isSync: boolean }>;
  readonly ending: Ending;
  readonly parallelism: number;
  readonly outline: readonly string[];
  readonly argv: readonly string[];
}

/**
 * Reports a subtask's first failure as it happens, since its thread may then get stuck. `thrown` is
 * the error itself, which reaches the caller only from its own thread.
 */
export type Report = (failure: Failure, thrown?: unknown) => void;

/** A subtask, seen from the calling thread. These calls do not reject; failures go to a `Report`. */
export interface SubtaskControl {
  load(job: JobSpec, spec: SubtaskSpec): Promise<void>;
  /** Opens, runs to the end or to a halt, and closes. */
  run(): Promise<void>;
  /** Its part of a checkpoint, once it has taken that or has finished. After a halt it may never settle. */
  snapshot(id: number): Promise<Snapshot>;
}

/** @internal The piscina task. It lasts until the port closes. */
export interface WorkerTask {
  /** Carries comlink's calls one way and, on the side, `{ failure }` messages the other. */
  readonly port: MessagePort;
  readonly heap: HeapBudget;
}
