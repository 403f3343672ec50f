import { show } from '../core/errors.js';
import type { Key } from '../core/key.js';
import { checkTag, type OutputTag } from '../core/output-tag.js';
import { noCurrentKey } from '../state/key-slots.js';
import type { MapState, StateOptions, TimeDomain, Timers, ValueState } from '../state/types.js';
import type { Counter, ProcessContext, WindowBounds } from './context.js';
import { type Emit, emitter, type Host } from './host.js';

function refuseTimer(): never {
  throw new Error(
    'A timer needs keyBy() directly before this operator, and a function object with an ' +
      'onTimer(timestamp, ctx) method to call. Window functions cannot set timers.',
  );
}

const NO_TIMERS: Timers = { register: refuseTimer, delete: refuseTimer };

/** Gives a function that sends a record to a side output, at the host's current time. */
export function sideEmitter(host: Host): (tag: OutputTag, value: unknown) => void {
  const sides = new Map<string, Emit>();
  for (const [name, push] of host.out.sides ?? []) sides.set(name, emitter(host, push));
  return (tag, value) => {
    const { tagName } = checkTag('ctx.emitTo', tag);
    const emit = sides.get(tagName);
    if (emit !== undefined) return emit(value);
    throw new Error(
      `A record was sent to the side output ${show(tagName)}, which nothing reads, so it would be lost. ` +
        `The tags that are read here: ${[...sides.keys()].map(show).join(', ') || 'none'}. Check the name, or call ` +
        'sideOutput(tag) on this operator and add a sink; to drop the records, sideOutput(tag).addSink(() => {}).',
    );
  };
}

/**
 * The `ctx` of a user's function, of whichever kind: a view of the operator's host. Its functions are
 * fields, not methods, so that it may be destructured. Making one has checkpoints save the user's state.
 */
export class UserContext implements ProcessContext<unknown> {
  readonly subtaskIndex: number;
  readonly parallelism: number;
  readonly counter: (name: string) => Counter;
  readonly emitTo: (tag: OutputTag, value: unknown) => void;
  readonly valueState: (name: string, options?: StateOptions) => unknown;
  readonly listState: (name: string, options?: StateOptions) => unknown;
  readonly mapState: (name: string, options?: StateOptions) => unknown;
  readonly subtaskState: <T>(name: string) => ValueState<T>;
  readonly emit: Emit;
  readonly #host: Host;

  /** Unless the function `emits` for each record, no code is compiled for that until it does. */
  constructor(host: Host, emits = false) {
    const { state } = host;
    const keyed = state.keep('keyed state', state.keyed);
    const subtask = state.keep('subtask state', state.subtask);
    let emit: Emit | undefined;
    this.#host = host;
    this.subtaskIndex = host.subtaskIndex;
    this.parallelism = host.parallelism;
    this.counter = host.counter;
    this.emit = emits ? emitter(host) : (value) => (emit ??= emitter(host))(value);
    this.emitTo = sideEmitter(host);
    this.valueState = (name, options) => keyed.column('valueState', name, options);
    this.listState = (name, options) => keyed.column('listState', name, options);
    this.mapState = (name, options) => keyed.column('mapState', name, options);
    this.subtaskState = <T>(name: string) => subtask.ask(name) as ValueState<T>;
  }

  readonly broadcastState = (name: string): MapState<Key, unknown> => {
    const { broadcast } = this.#host.state;
    if (broadcast !== undefined) return broadcast.map(name);
    throw new Error(
      'ctx.broadcastState needs a broadcast side, as in main.connect(rules.broadcast()).process(...).',
    );
  };

  get signal(): AbortSignal {
    return this.#host.signal;
  }

  get key(): Key {
    const { key } = this.#host.state.keys;
    if (key === undefined) throw noCurrentKey();
    return key;
  }

  get timestamp(): number | undefined {
    const { timestamp } = this.#host.time;
    return Number.isNaN(timestamp) ? undefined : timestamp;
  }

  get watermark(): number {
    return this.#host.watermark;
  }

  get timeDomain(): TimeDomain | undefined {
    return this.#host.timeDomain;
  }

  get eventTimers(): Timers {
    return this.#host.timers?.event ?? NO_TIMERS;
  }

  get clockTimers(): Timers {
    return this.#host.timers?.clock ?? NO_TIMERS;
  }

  get window(): WindowBounds {
    if (this.#host.window !== undefined) return this.#host.window;
    throw new Error(
      'There is no current window. ctx.window exists only in a function of a window.',
    );
  }
}
