import type { MessagePort } from 'node:worker_threads';
import type { RingSpec } from '../channels/ring-layout.js';
import type { StreamSharing } from '../connectors/standard-streams.js';
import type { Ending } from '../graph/ending.js';
import type { OperatorSnapshot, RestoredOperator } from '../state/sections.js';
import type { Failure } from './failure.js';
import type { HeapBudget } from './heap-watch.js';
import type { Site } from './job-identity.js';
import type { SentParams } from './params.js';

// Everything that the calling thread and a worker say to each other, beside shared memory.

/** One subtask's rings on one edge between chains. */
export interface EdgeEnd {
  /** An index into `Plan.edges`. */
  readonly edge: number;
  readonly buffer: SharedArrayBuffer;
  readonly rings: readonly RingSpec[];
  /** Where each writer of a keyBy leaves a sample of its keys. */
  readonly keySamples?: SharedArrayBuffer;
}

export interface SubtaskSpec {
  /** Its number across the job. */
  readonly id: number;
  readonly inputs: readonly EdgeEnd[];
  readonly outputs: readonly EdgeEnd[];
  /** What each node's coordinator shares, by node id. */
  readonly shared: ReadonlyMap<number, unknown>;
  /** Set if checkpoints are on. */
  readonly checkpoints?: {
    readonly resumedFrom: number;
    readonly restored: ReadonlyMap<number, RestoredOperator>;
    /** The `maxParallelism` of each of `Plan.nodes`, which the checkpoint may have changed. */
    readonly keyGroups: readonly number[];
  };
}

export interface ThreadSpec {
  readonly board: SharedArrayBuffer;
  readonly seed: number;
  readonly streams: StreamSharing;
  readonly subtasks: readonly SubtaskSpec[];
}

/** How to find a job and arrive at the caller's plan. */
export interface JobSpec extends SentParams {
  readonly url: string;
  readonly index: number;
  readonly source: string;
  /** Set if the job may have been defined by code that workers skip. */
  readonly sites: readonly Site[] | undefined;
  /** What a build needs to know of `options.inputs`. */
  readonly inputs: ReadonlyMap<string, { readonly isSync: boolean }>;
  readonly ending: Ending;
  readonly parallelism: number;
  readonly outline: readonly string[];
  readonly argv: readonly string[];
}

/** What one subtask contributes to a checkpoint. */
export interface Snapshot {
  /** Its input had ended, and so had its operators. */
  readonly finished: boolean;
  readonly counters: readonly [string, number][];
  /** By node id. */
  readonly operators: ReadonlyMap<number, OperatorSnapshot>;
}

/**
 * Reports a subtask's first failure as it happens, since its thread may then get stuck. `thrown` is
 * the error itself, which reaches the caller only from its own thread.
 */
export type Report = (subtask: number, failure: Failure, thrown?: unknown) => void;

/** A thread's subtasks, seen from the calling thread. These calls do not reject; failures go to a `Report`. */
export interface ThreadControl {
  load(job: JobSpec, spec: ThreadSpec): Promise<void>;
  /** Opens, runs to the end or to a halt, and closes. */
  run(): Promise<void>;
  /** Their parts of a checkpoint, once each has taken that or has finished. After a halt it may never settle. */
  snapshots(id: number): Promise<Snapshot[]>;
}

/** Sent on a task's port before it closes, if the thread is then to end. */
export const LAST_TASK = 'last';

/** @internal The piscina task. It lasts until the port closes. */
export interface WorkerTask {
  /** Carries comlink's calls one way and, on the side, `{ subtask, failure }` messages the other. */
  readonly port: MessagePort;
  readonly heap: HeapBudget;
  /** Stands for the thread when it fails before any subtask has started. */
  readonly firstSubtask: number;
}
