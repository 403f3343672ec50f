import type { Key } from '../core/key.js';
import type { OutputTag } from '../core/output-tag.js';
import type {
  ListState,
  MapState,
  StateOptions,
  TimeDomain,
  Timers,
  ValueState,
} from '../state/types.js';

export interface Counter {
  /** Adds `amount`, or 1. The job's result has the sum over all subtasks. */
  add(amount?: number): void;
}

/** The second argument of every user function. */
export interface Context {
  /** From 0 to `parallelism - 1`. */
  readonly subtaskIndex: number;
  readonly parallelism: number;
  /** Aborted when the job is cancelled or fails; in `fromSource`, also when it is ended early. */
  readonly signal: AbortSignal;
  counter(name: string): Counter;
  /** A value of this subtask that checkpoints save, such as a source's offset. */
  subtaskState<T>(name: string): ValueState<T>;
}

export interface ProcessContext<Out> extends Context {
  /** The current record's or timer's event time, if the stream has timestamps. */
  readonly timestamp: number | undefined;
  /** How far event time has come: -Infinity at first, and Infinity at the end of the input. */
  readonly watermark: number;
  emit(value: Out): void;
  /** Sends a record to the stream that `sideOutput(tag)` gives. */
  emitTo<Side>(tag: OutputTag<Side>, value: NoInfer<Side>): void;
}

export interface KeyedContext<K extends Key = Key> extends Context {
  /** The key of the current record. */
  readonly key: K;
  /** Like the other states, it always acts on the current key, so `open` may ask for it once. */
  valueState<T>(name: string, options?: StateOptions): ValueState<T>;
  listState<T>(name: string, options?: StateOptions): ListState<T>;
  mapState<MapKey extends Key, V>(name: string, options?: StateOptions): MapState<MapKey, V>;
  /** They call `onTimer` when the watermark reaches their time. */
  readonly eventTimers: Timers;
  /** They call `onTimer` when `Date.now()` reaches their time. */
  readonly clockTimers: Timers;
}

export interface TimerContext<Out> extends ProcessContext<Out> {
  /** Which kind of timer is firing. */
  readonly timeDomain: TimeDomain;
}

export interface ConnectedContext<Out> extends ProcessContext<Out> {
  /** A map that is the same in every subtask. Only the broadcast side's method may change it. */
  broadcastState<K extends Key, V>(name: string): MapState<K, V>;
}

export type KeyedProcessContext<K extends Key, Out> = KeyedContext<K> & ProcessContext<Out>;

/** From `start` up to, but not including, `end`. */
export interface WindowBounds {
  readonly start: number;
  readonly end: number;
}
