import { Signal } from '../../core/flow.js';
import type { Host } from '../operator.js';

/**
 * Silence is counted in ticks that the subtask is free to notice, not on the clock: one that stands
 * blocked or busy for a long time is not silent.
 */
const TICKS = 4;

/** Tells what is downstream when a stream has fallen silent, and when it speaks again. */
export class IdleWatch {
  isIdle = false;
  readonly #host: Host;
  readonly #idleMs: number;
  #timer: NodeJS.Timeout | undefined;
  #ticked = false;
  #silentTicks = 0;

  constructor(host: Host, idleMs: number) {
    this.#host = host;
    this.#idleMs = idleMs;
  }

  start(): void {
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
    this.#silentTicks = 0;
    if (this.isIdle) this.#host.out.signal(Signal.Idle, 0);
    this.isIdle = false;
  }

  /** Returns whether the stream turned idle just now. */
  check(): boolean {
    if (this.isIdle || !this.#ticked) return false;
    this.#ticked = false;
    if (++this.#silentTicks <= TICKS) return false;
    this.isIdle = true;
    this.#host.out.signal(Signal.Idle, 1);
    return true;
  }
}
