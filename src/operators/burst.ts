import { clockMs } from '../core/clock.js';
import { Attention, type Flow, type Output } from '../core/flow.js';
import { isThenable } from '../core/promises.js';

/** A call that ends by itself within this time is left alone, with whatever else it does. */
const PATIENCE_MS = 100;

/**
 * A call of `process` or `end`, which can emit any number of records and cannot pause between them.
 * This ends one that keeps emitting when nothing wants more, as before a `take`.
 */
export class Burst {
  /** Set for the length of each call. */
  running = false;
  /** Cleared as each call starts. */
  unwanted = false;
  /** What `ctx.emit` has thrown to end the call. */
  ending: Error | undefined = undefined;
  /** Set while `end` runs. Called before each record that it emits. */
  beforeEmit: (() => void) | undefined = undefined;
  readonly #flow: Flow;
  readonly #output: Output;
  #unwantedSince = 0;

  constructor(flow: Flow, output: Output) {
    this.#flow = flow;
    this.#output = output;
  }

  /** Runs `end`, and gives a promise only if that does. `process` does the same inline. */
  during(call: () => unknown, beforeEmit: () => void): unknown {
    const finish = (): void => {
      this.running = false;
      this.beforeEmit = undefined;
    };
    const forgive = (error: unknown): void => {
      finish();
      if (!this.unwanted || error !== this.ending) throw error;
    };
    this.running = true;
    this.unwanted = false;
    this.beforeEmit = beforeEmit;
    try {
      const result = call();
      return isThenable(result) ? result.then(finish, forgive) : finish();
    } catch (error) {
      return forgive(error);
    }
  }

  attend(): void {
    this.#flow.attend();
    if (!this.running || !this.#output.isClosed()) return;
    const now = clockMs();
    if (!this.unwanted) this.#unwantedSince = now;
    this.unwanted = true;
    // On the calling thread, no timer can run meanwhile to ask for the next look.
    this.#flow.attention[Attention.Attend] = 1;
    if (now - this.#unwantedSince < PATIENCE_MS) return;
    throw (this.ending ??= new DOMException('No more records are wanted.', 'AbortError'));
  }
}
