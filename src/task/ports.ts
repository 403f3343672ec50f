import type { Flow, Head, Output } from '../core/flow.js';
import type { PlanEdge, PlanNode } from '../graph/plan.js';
import type { HostSetup, Pace } from '../operators/host.js';
import type { SubtaskPart } from '../state/saved-state.js';
import type { OperatorSnapshot, RestoredOperator } from '../state/sections.js';

// All that a task knows of the world around it. Rings and threads are one way to provide it.

/** Where the records of a chain come from, unless it starts with a source. */
export interface TaskInput {
  /** Pushes at most `budget` records to the chain's head, as `Source.poll` does. */
  poll(budget: number): number;
  hasInput(): boolean;
  readonly done: boolean;
  /** The id of the checkpoint that must be taken before another record, if one must. */
  readonly barrier: number | undefined;
  passBarrier(): void;
  /** Records that it has read and not yet pushed. Checkpoints save them. */
  readonly waitingRecords?: SubtaskPart | undefined;
  /** Told how long the task has worked, or waited for anything but input. */
  spent?(ms: number): void;
  /** Nothing more will be read. */
  close(): void;
}

/** An edge that leaves the chain. It takes every record; one that is full ends the turn. */
export interface TaskOutput extends Output {
  hasRoom(): boolean;
  /** Sends on what it has buffered. Returns whether nothing is left. */
  flush(): boolean;
  end(): void;
  close(): void;
}

/** A task's part in checkpoints. The ids come from outside. */
export interface CheckpointPort {
  /** 0 in a fresh run. */
  readonly resumedFrom: number;
  /** By node id. */
  readonly restored: ReadonlyMap<number, RestoredOperator>;
  /** The checkpoint that a source must start, the one to stop after, and the newest on disk. */
  readonly requested: number;
  readonly last: number;
  readonly completed: number;
  /** Without an id, the task has finished, and this stands for it in every later checkpoint. */
  save(operators: ReadonlyMap<number, OperatorSnapshot>, id?: number): void;
}

export interface TaskControl extends Flow, Pick<HostSetup, 'signal' | 'counter' | 'stdout'> {
  /** Clears `held` and the attention flags. Throws if the job is halted. */
  beginTurn(): void;
  /** A turn aims to take this long, by adjusting how many records it asks for. */
  readonly turnMs: number;
  /** By `clockMs`. */
  readonly turnStartedAt: number;
  readonly isHalted: boolean;
  /** Sources must read no further, and the rest drain. */
  readonly isStopping: boolean;
  /** False while other subtasks must go first. */
  mayRead(): boolean;
  /** Halts the job, and returns `error`. */
  fail(error: unknown, operator: string): unknown;
  paceOf(node: PlanNode): Pace | undefined;
  sharedOf(node: PlanNode): unknown;
  readonly checkpoints: CheckpointPort | undefined;
}

export interface TaskPorts {
  readonly subtaskIndex: number;
  readonly channelCount: number;
  readonly control: TaskControl;
  openInput(head: Head): TaskInput;
  openOutput(edge: PlanEdge): TaskOutput;
}

/** Why a task gives up its thread. */
export const enum Waiting {
  /** It has more to do, and only lets others run. */
  ForTurn,
  /** For its input, or for the other subtasks. */
  ForInput,
  ForRoom,
  /** These two end only if the thread's event loop runs. */
  ForSource,
  ForPromise,
}

/** The task wants its next turn once `isOver()`, or after `flow.wake()`, or when the job is halted. */
export interface Wait {
  readonly reason: Waiting;
  isOver(): boolean;
  /** Moves a record or two for far less than a turn costs. Returns whether this is still what the task waits for. */
  step?(): boolean;
}

/** A stretch of a task's life. It never awaits, so a turn can run inside another task's call. */
export type Turns<Result = void> = Generator<Wait, Result, undefined>;
