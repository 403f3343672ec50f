import { Attention, type Flow, type Output } from '../core/flow.js';

/** A call that ends by itself within this time is left alone, with whatever else it does. */
const PATIENCE_MS = 100;

/** Ends a call of `process` or `end` that keeps emitting when nothing wants more, as before a `take`. */
export class Burst {
  /** Set for the length of each call. */
  running = false;
  /** Cleared as each call starts. */
  unwanted = false;
  output: Pick<Output, 'isClosed'> | undefined = undefined;
  /** What `ctx.emit` has thrown to end the call. */
  ending: Error | undefined = undefined;
  /** Set while `end` runs. Called before each record that it emits. */
  beforeEmit: (() => void) | undefined = undefined;
  readonly #flow: Flow;
  #unwantedSince = 0;

  constructor(flow: Flow) {
    this.#flow = flow;
  }

  /** Runs a call that may be async. `process` does the same inline, as it runs for each record. */
  async during(output: Output, call: () => unknown, beforeEmit: () => void): Promise<void> {
    this.beforeEmit = beforeEmit;
    this.output = output;
    this.running = true;
    this.unwanted = false;
    try {
      await call();
    } catch (error) {
      if (!this.unwanted || error !== this.ending) throw error;
    } finally {
      this.running = false;
      this.beforeEmit = undefined;
    }
  }

  breathe(): void {
    this.#flow.breathe();
    if (!this.running || !this.output!.isClosed()) return;
    const now = performance.now();
    if (!this.unwanted) this.#unwantedSince = now;
    this.unwanted = true;
    // On the calling thread nobody else could ask for the next look.
    this.#flow.attention[Attention.Breathe] = 1;
    if (now - this.#unwantedSince < PATIENCE_MS) return;
    throw (this.ending ??= new DOMException('No more records are wanted.', 'AbortError'));
  }
}
