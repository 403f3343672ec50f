/** What travels down a stream in order with the records. Each carries one number. */
export const enum Signal {
  Watermark,
}

export type Push = (value: unknown) => void;

/** The next step for records: a chained operator, the rings of an edge, or several of these. */
export interface Output {
  readonly push: Push;
  signal(kind: Signal, value: number): void;
}

/** Slots of `Flow.time`. They describe the record being pushed; a number in a slot is not boxed. */
export const enum Time {
  Timestamp,
  /** The watermark of the subtask that stamped the record, just before it did. */
  Stamp,
  Slots,
}

/** A subtask's loop, as the code that runs inside it sees it. Owner thread only. */
export interface Flow {
  /** Word 0 turns non-zero when the loop wants control back. Test it after every record. */
  readonly attention: Int32Array;
  readonly time: Float64Array;
  /** True while something in the chain can take no more. Producers then keep what they have. */
  readonly held: boolean;
  /** Stops the subtask's input until the matching `release`. */
  hold(): void;
  release(): void;
  /** For code that sees `attention` but cannot return: publishes output, and throws if cancelled. */
  breathe(): void;
  /** Makes a sleeping subtask look again. Call it when async work completes. */
  wake(): void;
}
