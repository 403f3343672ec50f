import { Signal } from '../../core/flow.js';
import type { Host } from '../host.js';

/** How often it looks within `idleMs`. */
const TICKS = 4;

/**
 * Tells what is downstream when a stream has fallen silent, and when it speaks again. Time in which a
 * long call kept the thread from hearing it does not count as silence.
 */
export class IdleWatch {
  isIdle = false;
  readonly #host: Host;
  readonly #idleMs: number;
  #timer: NodeJS.Timeout | undefined;
  #ticked = false;
  #heardAt = 0;

  constructor(host: Host, idleMs: number) {
    this.#host = host;
    this.#idleMs = idleMs;
  }

  start(): void {
    this.#heardAt = this.#host.flow.now();
    const tick = (): void => {
      this.#ticked = true;
      this.#host.flow.wake();
    };
    this.#timer = setInterval(tick, Math.ceil(this.#idleMs / TICKS));
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  /** Must come before the first record after a silence. For others, before the next `check`. */
  noteRecord(): void {
    this.#heardAt = this.#host.flow.now();
    if (this.isIdle) this.#host.out.signal(Signal.Idle, 0);
    this.isIdle = false;
  }

  /** Returns whether the stream turned idle just now. */
  check(): boolean {
    if (this.isIdle || !this.#ticked) return false;
    this.#ticked = false;
    if (this.#host.flow.now() - this.#heardAt < this.#idleMs) return false;
    this.isIdle = true;
    this.#host.out.signal(Signal.Idle, 1);
    return true;
  }
}
