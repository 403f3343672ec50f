/** What travels down a stream in order with the records. Each carries one number. */
export const enum Signal {
  Watermark,
  /** Under `inOrder`, records travel in chunks, numbered from 0 in their source's order. */
  ChunkStart,
  ChunkEnd,
  /** 1 when a stream has fallen silent and should not hold time back; 0 when it speaks again. */
  Idle,
  /** Only in rings: what came before belongs to the checkpoint with this id. */
  Barrier,
  /** This and the next are only in rings: the `Time` of the records that follow. */
  Timestamp,
  Stamp,
}

/** The chunk of whatever a subtask emits once its input has ended. Only the channel's end ends it. */
export const LAST_CHUNK = Infinity;

export type Push = (value: unknown) => void;

/** The next step for records: a chained operator, the rings of an edge, or several of these. */
export interface Output {
  readonly push: Push;
  signal(kind: Signal, value: number): void;
  /** Nothing downstream wants more records, as after `take`. Not for use per record. */
  isClosed(): boolean;
}

/** Slots of `Flow.time`. They describe the record being pushed; a number in a slot is not boxed. */
export const enum Time {
  /** NaN if the record has none. */
  Timestamp,
  /** The watermark of the subtask that stamped the record, just before it did. */
  Stamp,
  Slots,
}

/** Words of `Flow.attention`. The first two are set every few milliseconds, on cancel and by `hold`. */
export const enum Attention {
  /** The loop wants control back. Sources test this after every record. */
  Return,
  /** Code that pushes many records in one call tests this after each, and calls `breathe`. */
  Breathe,
  /** Not a flag: the id of the node whose code is running, for the caller to sample. */
  Node,
  Words,
}

/** A subtask's loop, as the code that runs inside it sees it. Owner thread only. */
export interface Flow {
  readonly attention: Int32Array;
  readonly time: Float64Array;
  /** True while something in the chain can take no more. Producers then keep what they have. */
  readonly held: boolean;
  /** How long the thread has stood still on full rings, with its event loop stopped. */
  readonly blockedMs: number;
  /** Stops the subtask's input for this turn of the loop. A step that stays full repeats it in `resume`. */
  hold(): void;
  /** Publishes output, and throws if the job is cancelled. */
  breathe(): void;
  /** Makes a sleeping subtask look again. Call it when async work completes. */
  wake(): void;
}
