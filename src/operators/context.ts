import { show } from '../core/errors.js';
import { Attention, type Flow, type Push, Time } from '../core/flow.js';
import type { Key } from '../core/key.js';
import { checkTag, type OutputTag } from '../core/output-tag.js';
import { refusePromise } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import { Burst } from './burst.js';
import type { SavedState } from './saved-state.js';
import type { BroadcastStates } from './state/broadcast-states.js';
import { KeptObjects } from './state/kept-objects.js';
import { KeySlots, noCurrentKey } from './state/key-slots.js';
import { KeyedStates } from './state/keyed-states.js';
import { SubtaskStates } from './state/subtask-states.js';
import type {
  ListState,
  MapState,
  StateOptions,
  TimeDomain,
  Timers,
  ValueState,
} from './state/types.js';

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

function emitter(
  push: Push,
  { attention }: Flow,
  burst: Burst,
  checkObject: typeof refusePromise,
): Push {
  return (value) => {
    if (typeof value === 'object') checkObject(value, 'The argument of ctx.emit');
    if (burst.beforeEmit !== undefined) burst.beforeEmit();
    push(value);
    if (attention[Attention.Breathe] !== 0) burst.breathe();
  };
}

function refuseTag(name: string, read: readonly string[]): never {
  const others = read.length === 0 ? 'none' : read.map(show).join(', ');
  throw new Error(
    `A record was sent to the side output ${show(name)}, which nothing reads, so it would be lost. ` +
      `The tags that are read here: ${others}. Check the name, or call sideOutput(tag) on this ` +
      'operator and add a sink; to drop the records, sideOutput(tag).addSink(() => {}).',
  );
}

function refuseTimer(): never {
  throw new Error(
    'A timer needs keyBy() directly before this operator, and a function object with an ' +
      'onTimer(timestamp, ctx) method to call. Window functions cannot set timers.',
  );
}

const NO_TIMERS: Timers = { register: refuseTimer, delete: refuseTimer };

/** The one object behind every kind of context. An operator's functions all get the same one. */
export class OperatorContext implements ProcessContext<unknown> {
  readonly subtaskIndex: number;
  readonly parallelism: number;
  signal: AbortSignal;
  readonly counter: (name: string) => Counter;
  readonly emit: Push;
  readonly emitTo: (tag: OutputTag, value: unknown) => void;
  readonly burst: Burst;
  readonly slots = new KeySlots();
  readonly keyedStates = new KeyedStates(this.slots);
  /** Set by an operator that has a broadcast side. */
  broadcastStates: BroadcastStates | undefined = undefined;
  /** The user's function has asked for subtask state, and so may keep a record that it passes on. */
  keepsRecords = false;
  /** The step may have had records in a run that this one resumes. */
  resumed = false;
  /** The user's method. A keyed operator that finds it here provides the timers. */
  onTimer: ((timestamp: number, ctx: OperatorContext) => unknown) | undefined = undefined;
  eventTimers = NO_TIMERS;
  clockTimers = NO_TIMERS;
  timeDomain: TimeDomain | undefined = undefined;
  /** Set by windows before they call the user's code. */
  currentWindow: WindowBounds | undefined = undefined;
  watermark = -Infinity;
  /** What a checkpoint saves of this step, by name. */
  readonly savedParts = new Map<string, SavedState>();
  readonly subtaskStates: SubtaskStates;
  readonly kept = new KeptObjects(() => [
    this.keyedStates,
    this.subtaskStates,
    this.broadcastStates,
  ]);
  readonly #time: Float64Array;

  constructor(setup: ContextSetup) {
    this.#time = setup.flow.time;
    this.subtaskIndex = setup.subtaskIndex;
    this.parallelism = setup.parallelism;
    this.signal = setup.signal;
    this.counter = setup.counter;
    this.burst = new Burst(setup.flow);
    this.emit = specialise(emitter)(setup.push, setup.flow, this.burst, refusePromise);
    const sides = new Map<string, Push>();
    for (const [name, push] of setup.sides) {
      sides.set(name, specialise(emitter)(push, setup.flow, this.burst, refusePromise));
    }
    this.emitTo = (tag, value) => {
      const { tagName } = checkTag('ctx.emitTo', tag);
      (sides.get(tagName) ?? refuseTag(tagName, [...sides.keys()]))(value);
    };
    this.subtaskStates = new SubtaskStates(setup.subtaskIndex, setup.parallelism);
  }

  // Fields, not methods, so that a function may destructure its context.
  readonly valueState = (name: string, options?: StateOptions): unknown =>
    this.keyedStates.column('valueState', name, options);

  readonly listState = (name: string, options?: StateOptions): unknown =>
    this.keyedStates.column('listState', name, options);

  readonly mapState = (name: string, options?: StateOptions): unknown =>
    this.keyedStates.column('mapState', name, options);

  readonly subtaskState = <T>(name: string): ValueState<T> => {
    this.keepsRecords = true;
    return this.subtaskStates.value(name) as ValueState<T>;
  };

  readonly broadcastState = (name: string): MapState<Key, unknown> => {
    if (this.broadcastStates !== undefined) return this.broadcastStates.map(name);
    throw new Error(
      'ctx.broadcastState needs a broadcast side, as in main.connect(rules.broadcast()).process(...).',
    );
  };

  /** Call it while a step that runs a user's function is created. */
  keepUserState(): void {
    this.keep('keyed state', this.keyedStates);
    this.keep('subtask state', this.subtaskStates);
  }

  get currentKey(): Key | undefined {
    return this.slots.key;
  }

  /** Set by keyed operators before they call the user's code. */
  set currentKey(key: Key | undefined) {
    this.slots.select(key);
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
    const { key } = this.slots;
    if (key === undefined) throw noCurrentKey();
    return key;
  }
}
