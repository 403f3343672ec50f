import { Attention, type Flow, type Push, Time } from '../core/flow.js';
import type { Key } from '../core/key.js';
import { checkTag, type OutputTag } from '../core/output-tag.js';
import { refusePromise } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import type { SavedState } from './saved-state.js';

export interface Counter {
  /** Adds `amount`, or 1. The job's result has the sum over all subtasks. */
  add(amount?: number): void;
}

/** The second argument of every user function. */
export interface Context {
  /** From 0 to `parallelism - 1`. */
  readonly subtaskIndex: number;
  readonly parallelism: number;
  /** Aborted when the job is cancelled or fails. */
  readonly signal: AbortSignal;
  counter(name: string): Counter;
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
}

export type KeyedProcessContext<K extends Key, Out> = KeyedContext<K> & ProcessContext<Out>;

/** From `start` up to, but not including, `end`. */
export interface WindowBounds {
  readonly start: number;
  readonly end: number;
}

export interface ContextSetup {
  readonly subtaskIndex: number;
  readonly parallelism: number;
  readonly signal: AbortSignal;
  readonly counter: (name: string) => Counter;
  readonly flow: Flow;
  readonly push: Push;
  /** By tag name, for the side outputs that are read. */
  readonly sides: ReadonlyMap<string, Push>;
}

function emitter(push: Push, flow: Flow, checkObject: typeof refusePromise): Push {
  const { attention } = flow;
  return (value) => {
    if (typeof value === 'object') checkObject(value, 'The argument of ctx.emit');
    push(value);
    if (attention[Attention.Breathe] !== 0) flow.breathe();
  };
}

/** The one object behind every kind of context. An operator's functions all get the same one. */
export class OperatorContext implements ProcessContext<unknown> {
  readonly subtaskIndex: number;
  readonly parallelism: number;
  readonly signal: AbortSignal;
  readonly counter: (name: string) => Counter;
  readonly emit: Push;
  readonly emitTo: (tag: OutputTag, value: unknown) => void;
  /** Set by keyed operators before they call the user's code. */
  currentKey: Key | undefined = undefined;
  /** Set by windows before they call the user's code. */
  currentWindow: WindowBounds | undefined = undefined;
  watermark = -Infinity;
  /** What a checkpoint saves of this step, by name. */
  readonly savedParts = new Map<string, SavedState>();
  readonly #time: Float64Array;

  constructor(setup: ContextSetup) {
    this.#time = setup.flow.time;
    this.subtaskIndex = setup.subtaskIndex;
    this.parallelism = setup.parallelism;
    this.signal = setup.signal;
    this.counter = setup.counter;
    this.emit = specialise(emitter)(setup.push, setup.flow, refusePromise);
    const sides = new Map<string, Push>();
    for (const [name, push] of setup.sides) {
      sides.set(name, specialise(emitter)(push, setup.flow, refusePromise));
    }
    this.emitTo = (tag, value) => sides.get(checkTag('ctx.emitTo', tag).tagName)?.(value);
  }

  get timestamp(): number | undefined {
    const timestamp = this.#time[Time.Timestamp];
    return Number.isNaN(timestamp) ? undefined : timestamp;
  }

  get window(): WindowBounds {
    if (this.currentWindow !== undefined) return this.currentWindow;
    throw new Error(
      'There is no current window. ctx.window exists only in a function of a window.',
    );
  }

  /** Call it while the step is created. The name is part of the checkpoint format. */
  keep(name: string, part: SavedState): void {
    this.savedParts.set(name, part);
  }

  get key(): Key {
    if (this.currentKey !== undefined) return this.currentKey;
    throw new Error(
      'There is no current key. Keys and keyed state need keyBy() directly before this operator, ' +
        'and exist only while it handles a record, a window or a timer.',
    );
  }
}
