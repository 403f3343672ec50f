import { type Push, type Side } from '../core/flow.js';
import type { Spool } from './spool.js';

export interface ReadingOrder {
  /** The operator gets all of this input before any of the other. */
  readonly first: Side;
  /** Time follows the first input too, as after `concat`. */
  readonly continuesTime: boolean;
  readonly spool: Spool;
  /** Lets the sources start that feed only the second input. */
  readonly onFirstEnded: () => void;
}

/**
 * Holds back the input that an operator reads second. Its channels must still be read, or a source
 * that feeds both inputs would stall, so its records are spooled until the first input has ended.
 */
export class SecondInput {
  isHeld = true;
  readonly order: ReadingOrder;
  readonly #push: Push;

  constructor(order: ReadingOrder, push: Push) {
    this.order = order;
    this.#push = push;
  }

  get isReplaying(): boolean {
    return !this.isHeld && !this.order.spool.isEmpty;
  }

  readonly push: Push = (value, time) =>
    this.isHeld ? this.order.spool.add(value, time) : this.#push(value, time);

  /** Whether a channel's watermarks count. The second input's are ahead of its spooled records. */
  keepsTime(isSecond: boolean): boolean {
    return isSecond ? !this.isHeld && !this.isReplaying : this.isHeld && this.order.continuesTime;
  }

  replay(budget: number, attention: Int32Array): number {
    return this.order.spool.replay(this.#push, budget, attention);
  }

  release(): void {
    if (this.isHeld) this.order.onFirstEnded();
    this.isHeld = false;
  }
}
