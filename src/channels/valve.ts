import { type Output, Signal } from '../core/flow.js';

/** What one input channel has said of event time. */
export interface ChannelClock {
  readonly watermark: number;
  readonly idle: boolean;
  readonly ended: boolean;
}

/** Merges the watermarks of a subtask's channels into one that never goes back. */
export class Valve {
  watermark = -Infinity;
  readonly #out: Output;
  #idle = false;

  constructor(out: Output) {
    this.#out = out;
  }

  /**
   * Time is that of the slowest active channel. With none active it is as far as any has come, which
   * it would have reached had they stopped in another order; only the end of input takes it further.
   */
  update(channels: readonly ChannelClock[]): void {
    let slowest = Infinity;
    let furthest = -Infinity;
    let anyIdle = false;
    for (let i = 0; i < channels.length; i++) {
      const { watermark, idle, ended } = channels[i];
      if (watermark > furthest) furthest = watermark;
      if (ended) continue;
      if (idle) anyIdle = true;
      else if (watermark < slowest) slowest = watermark;
    }
    const anyActive = slowest < Infinity;
    if (anyActive) this.#setIdle(false);
    const watermark = anyActive ? slowest : furthest;
    if (watermark > this.watermark) {
      this.watermark = watermark;
      this.#out.signal(Signal.Watermark, watermark);
    }
    if (!anyActive) this.#setIdle(anyIdle);
  }

  #setIdle(idle: boolean): void {
    if (idle === this.#idle) return;
    this.#idle = idle;
    this.#out.signal(Signal.Idle, Number(idle));
  }
}
