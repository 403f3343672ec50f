import type { Push, Side, Signal } from '../core/flow.js';
import type { OutputTag } from '../core/output-tag.js';
import type { Host } from './host.js';

/** The life of any operator, sources and sinks included. The task blames it for whatever these throw. */
export interface OperatorLife {
  open?(): unknown;
  /** Continues work that was put off. Called each turn, downstream first, until one holds the flow. */
  resume?(): void;
  /** False keeps the subtask from reading. The operator calls `flow.wake()` to be asked again. */
  takesInput?(): boolean;
  /** True while work is put off or in flight. */
  pending?(): boolean;
  /** Passes on buffered output. Called every few milliseconds, and before the thread sleeps. */
  flush?(): void;
  /** For a source, when a barrier is due. May be async. Pushes nothing, but may come to owe a record. */
  settlePosition?(): unknown;
  /**
   * Checkpoint `id` is about to be taken; also after `end`. Writes out what it holds and does not
   * save, but emits to no other operator: those have been drained.
   */
  beforeBarrier?(id: number): unknown;
  /** How many entries it holds that no checkpoint saves, roughly. Must be cheap. */
  unsavedEntries?(): number;
  /** Plain data for its coordinator's `save`: what this subtask has read or written so far. */
  note?(): unknown;
  /**
   * Every checkpoint up to `id` is on disk. Also called after `open` in a resumed run and, in a run
   * without checkpoints, once after `end`. May be async.
   */
  afterCheckpoint?(id: number): unknown;
  /** The input is complete and nothing is pending. May emit. */
  end?(): unknown;
  /** Runs last, also after a failure, if `open` was called. */
  close?(): unknown;
}

export interface Operator extends OperatorLife {
  /** Must report its own errors through `Host.fail`. */
  readonly push: Push;
  /** For an operator with two inputs; `push` then takes the left. */
  readonly pushRight?: Push;
  /**
   * The watermark has grown; before `end`, to Infinity. What this emits has the watermark
   * `before` in its time, and the new one passes on after it.
   */
  onWatermark?(watermark: number, before: number): void;
  /** The user's method. A keyed operator that finds it here provides the timers. */
  readonly onTimer?: ((timestamp: number) => unknown) | undefined;
  /** True once it wants no more records. */
  isSated?(): boolean;
  /** An operator that has this method passes signals on itself. */
  signal?(kind: Signal, value: number): void;
}

export interface Source extends OperatorLife {
  /**
   * Pushes at most `budget` records, stopping early once `Attention.EndTurn` is set, and returns how
   * many. After 0 the task waits for `flow.wake()`, unless `done`.
   */
  poll(budget: number): number;
  readonly done: boolean;
  /**
   * A barrier or a stop must wait for more of its records: the rest of an `inOrder` chunk, or one
   * that its position already counts.
   */
  readonly owesRecords?: boolean;
}

/** The part of an operator that runs once per job, on the calling thread. */
export interface Coordinator {
  /** Cloned to every subtask of the operator; a SharedArrayBuffer in it is shared. */
  readonly shared: unknown;
  /** For a source: how much of its input has been read, from 0 to 1, given this run's count of records. */
  progress?(records: number): number | undefined;
  /** Makes one value for a checkpoint, or a promise of it, from its subtasks' notes, by index. */
  save?(notes: readonly unknown[]): unknown;
  /** What `save` last returned is on disk. */
  checkpointed?(): Promise<void>;
  /**
   * Every subtask has ended well. Does the slow part of publishing, out of sight. `cutShort` says
   * that `stop()` ended a bounded source of this operator early.
   */
  prepare?(input: { readonly cutShort: boolean }): Promise<void>;
  /** Every operator has prepared. Makes the results visible. */
  commit?(): Promise<void>;
  /** The job ended without this operator's commit, and its subtasks are gone. */
  abort?(): Promise<void>;
}

export interface CoordinatorSetup {
  /** Whether the job has been cancelled, which must end any wait. */
  readonly isHalted: () => boolean;
  readonly parallelism: number;
  /** What the job's operators have taken for themselves so far, such as output paths. */
  readonly claims: Set<string>;
  /** The `Coordinator.shared` of each source that feeds this operator, however far upstream. */
  readonly sources: readonly unknown[];
  readonly checkpointing: boolean;
  /** In a resumed run, what `Coordinator.save` returned, perhaps at another parallelism. */
  readonly restored?: unknown;
  /** An `inOrder` follows, so a parallel source must send its records in numbered chunks. */
  readonly ordered: boolean;
  /** Which subtask of a source makes a record must not depend on timing. */
  readonly repeatable: boolean;
}

/** A source as the graph holds it. */
export interface SourceDefinition {
  readonly name: string;
  create(host: Host): Source;
  /** Runs before any thread starts. Throws `PlanError` if the operator cannot work. */
  coordinate?(setup: CoordinatorSetup): Promise<Coordinator>;
  /** `one`: a single subtask. `one-by-default`: more only if the source itself is given more. */
  readonly subtasks: 'one' | 'one-by-default' | 'many';
  readonly bounded: boolean | undefined;
  /** The files that it would read now, so that no report replaces one. */
  inputFiles?(): Promise<string[]>;
  /** Side outputs that take records it would otherwise refuse, and so must be read. */
  readonly tags?: readonly OutputTag[];
  /** It may push an object that it, or the user's code, still holds. */
  readonly keepsOutput?: boolean;
}

/** An operator or sink as the graph holds it. */
export interface OperatorDefinition {
  readonly name: string;
  create(host: Host): Operator;
  coordinate?(setup: CoordinatorSetup): Promise<Coordinator>;
  /** It may push an object that it, or the user's code, still holds. */
  readonly keepsOutput?: boolean;
  /** The settings that give its saved state its meaning, in words. A resumed run must keep them. */
  readonly stateLayout?: string;
  /** It neither changes nor keeps the records pushed to it, so they need no copy. */
  readonly onlyReads?: boolean;
  /** It uses a record after `push` has returned, when the sender may have changed it. */
  readonly keepsInput?: boolean;
  /**
   * It can push many records in one call, and cannot pause between them: as many as its state holds,
   * or as many as a user's function likes.
   */
  readonly bursts?: 'from-state' | 'freely';
  /** It is known to wait for promises. */
  readonly waits?: boolean;
  /** `needs`: every record must have a timestamp. `uses`: it may keep state until a watermark. */
  readonly time?: 'needs' | 'uses';
  /** It gives records their timestamps. */
  readonly timestamps?: 'with-watermarks' | 'until-end';
  /** Its input that is read second carries on in time from the first. */
  readonly continuesTime?: boolean;
  /** Its output ends even if its input does not. */
  readonly bounded?: true;
  /** It gets all of this input before any of the other. */
  readonly readsFirst?: Side;
  /** Its results may leave in another order than their records came. */
  readonly reorders?: boolean;
  /** Side outputs that take records it would otherwise refuse, and so must be read. */
  readonly tags?: readonly OutputTag[];
  readonly subtasks?: 'one';
  /** Unless told otherwise, it has as many subtasks as its input. */
  readonly followsInput?: boolean;
}
