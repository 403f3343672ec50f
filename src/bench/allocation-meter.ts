// Counts what a running subtask allocates, leaving out its start and its warm-up.
import type { Context } from '../operators/context.js';
import { watchAllocation } from './allocated-bytes.js';

export const enum Phase {
  WarmingUp,
  Measuring,
  Over,
}

/** The run's `Phase`, in shared memory. */
export type PhaseWord = Int32Array;

export const createPhaseWord = (): PhaseWord => new Int32Array(new SharedArrayBuffer(4));

const enum Look {
  Every = 256,
}

type Side = 'sender' | 'receiver';

export class AllocationMeter {
  readonly #phase: PhaseWord;
  readonly #side: Side;
  #untilLook = 1;
  #records = 0;
  #stop: (() => number) | undefined;
  #finished = false;
  // V8 cannot inline through a proxy. Inlined, a new phase would deoptimise the loop being timed.
  readonly #lookApart = new Proxy((ctx: Context) => this.#look(ctx), {});

  constructor(phase: PhaseWord, side: Side) {
    this.#phase = phase;
    this.#side = side;
  }

  /** Call it for each record. */
  count(ctx: Context): void {
    if (--this.#untilLook === 0) this.#lookApart(ctx);
  }

  finish(ctx: Context): void {
    if (this.#stop === undefined) return;
    ctx.counter(`${this.#side} bytes`).add(Math.max(0, this.#stop()));
    ctx.counter(`${this.#side} records`).add(this.#records + Look.Every - this.#untilLook);
    ctx.counter(`${this.#side} reports`).add(1);
    this.#stop = undefined;
    this.#finished = true;
  }

  #look(ctx: Context): void {
    this.#untilLook = Look.Every;
    const phase = Atomics.load(this.#phase, 0);
    if (phase === Phase.WarmingUp || this.#finished) return;
    if (this.#stop === undefined) {
      this.#stop = watchAllocation();
    } else {
      this.#records += Look.Every;
      if (phase === Phase.Over) this.finish(ctx);
    }
  }
}

type Counters = Partial<Record<string, number>>;

/** A source has no hook at its end, so a run must go on until every sender has reported. */
export const sendersReported = (counters: Counters): number => counters['sender reports'] ?? 0;

export const bytesPerRecord = (counters: Counters, side: Side): number =>
  (counters[`${side} bytes`] ?? 0) / (counters[`${side} records`] || 1);
