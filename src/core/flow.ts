/** What travels down a stream in order with the records. Each carries one number. */
export const enum Signal {
  Watermark,
  /** Under `inOrder`, records travel in chunks, numbered from 0 in their source's order. */
  ChunkStart,
  ChunkEnd,
  /** 1 when a stream has fallen silent and should not hold time back; 0 when it speaks again. */
  Idle,
  /** Only between tasks: what came before belongs to the checkpoint with this id. */
  Barrier,
}

/** The chunk of whatever a subtask emits once its input has ended. Only the channel's end ends it. */
export const LAST_CHUNK = Infinity;

/**
 * A record's event time. Whoever gives records their time owns one of these, and sets it before each
 * push, so that passing a time allocates nothing. Everyone else gets it as a read-only `Time`.
 */
export class OwnTime {
  /** NaN if the record has none. */
  timestamp = NaN;
  /** The watermark that was current when the record got its timestamp. It decides what is late. */
  watermark = -Infinity;

  set(timestamp: number, watermark: number): Time {
    this.timestamp = timestamp;
    this.watermark = watermark;
    return this;
  }
}

/** It holds only during the push. To keep it longer, copy its numbers. */
export type Time = Readonly<Pick<OwnTime, 'timestamp' | 'watermark'>>;

export const NO_TIME: Time = new OwnTime();

export type Push = (value: unknown, time: Time) => void;

/** Where records go next: a chained operator, the rings of an edge, or several of these. */
export interface Output {
  readonly push: Push;
  signal(kind: Signal, value: number): void;
  /** Nothing downstream wants more records, as after `take`. Not for use per record. */
  isClosed(): boolean;
}

/** The two inputs of a join, a `connect` or a `concat`. */
export const enum Side {
  Left,
  Right,
}

/** The first operator of a chain, as whatever feeds it sees it. `push` takes the left input. */
export interface Head extends Output {
  readonly pushRight?: Push;
}

/** Words of `Flow.attention`. The first two are set by `hold`, and every few milliseconds from outside. */
export const enum Attention {
  /** A loop that can stop between two records tests this after each, and returns. */
  EndTurn,
  /** A call that cannot stop tests this after each record that it pushes, and calls `attend`. */
  Attend,
  /** Not a flag: the id of the operator whose code is running, for the calling thread to sample. */
  Operator,
  Words,
}

/** A subtask's share of its thread, as the code that runs in the subtask sees it. */
export interface Flow {
  readonly attention: Int32Array;
  /** True once something in the chain can take no more in this turn. */
  readonly held: boolean;
  /** Milliseconds on a clock that stands still while a long call keeps the thread's event loop waiting. */
  now(): number;
  /** Stops the subtask's input until `wake`. An operator that is still full repeats it in `resume`. */
  hold(): void;
  /** As `hold` and then `wake`: the next turn sees whether the subtask can go on. */
  endTurn(): void;
  /** In a long call: publishes output, lets later subtasks run, and throws if the job is halted. */
  attend(): void;
  /**
   * In a call that cannot stop: runs later subtasks, or blocks, until `isReady()`. Returns false
   * instead if that might never come.
   */
  waitInCall(isReady: () => boolean): boolean;
  /** Asks for another turn. Call it when async work completes. */
  wake(): void;
  /** As `wake`, for the last act of a promise's callback: the subtask may go on inside this call. */
  goOn(): void;
}
