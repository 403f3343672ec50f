import { Attention } from '../../core/flow.js';
import type { Host } from '../host.js';

const MARKS = 64;
/** Waiting for a peer that has stopped would not end, so windows are left to pile up instead. */
const PATIENCE_MS = 1000;

/**
 * Holds a stream back once it is many records ahead of the slowest that feeds the same windows.
 * Counting records, not milliseconds, bounds the state that waits, at any scale of time.
 */
export class Pacer {
  static readonly RECORDS_PER_MARK = 4096;

  isHolding = false;
  readonly #host: Host;
  /** The watermark at each of the latest marks. */
  readonly #marks = new Float64Array(MARKS).fill(-Infinity);
  #oldest = 0;
  #slowest = NaN;
  #movedAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(host: Host) {
    this.#host = host;
  }

  mark(watermark: number): void {
    if (this.#host.pace === undefined) return;
    this.#host.pace.publish(watermark);
    this.#marks[this.#oldest] = watermark;
    this.#oldest = (this.#oldest + 1) % MARKS;
    this.isHolding = this.#isAhead();
    if (this.isHolding) this.#host.flow.attention[Attention.EndTurn] = 1;
  }

  mayGoOn(): boolean {
    this.isHolding &&= this.#isAhead();
    if (this.isHolding) this.#timer ??= setTimeout(this.#lookAgain, 1);
    return !this.isHolding;
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#host.pace?.publish(Infinity);
  }

  readonly #lookAgain = (): void => {
    this.#timer = undefined;
    this.#host.flow.wake();
  };

  #isAhead(): boolean {
    const slowest = this.#host.pace!.slowest();
    const now = this.#host.flow.now();
    if (slowest !== this.#slowest) [this.#slowest, this.#movedAt] = [slowest, now];
    return this.#marks[this.#oldest] > slowest && now - this.#movedAt < PATIENCE_MS;
  }
}
