import { Signal, Time } from '../core/flow.js';
import { Channel, type Partitioner } from '../partitioning/strategy.js';
import { Frame } from './ring-layout.js';
import type { RingWriter } from './ring-writer.js';

/** What each ring's readers have been told. */
const enum Told {
  Timestamp,
  Stamp,
  Watermark,
  Slots,
}

/** Tells each channel its records' time and the watermark, but only what has changed. */
export class TimeMarker implements Partitioner {
  /** Goes out before a channel's next record, or with `tellAll`. */
  watermark = -Infinity;
  readonly #partitioner: Partitioner;
  readonly #rings: readonly RingWriter[];
  readonly #time: Float64Array;
  readonly #told: Float64Array;

  constructor(partitioner: Partitioner, rings: readonly RingWriter[], time: Float64Array) {
    this.#partitioner = partitioner;
    this.#rings = rings;
    this.#time = time;
    // No timestamp is infinite, so the first is always sent.
    this.#told = new Float64Array(rings.length * Told.Slots).fill(-Infinity);
  }

  selectChannel(record: unknown): number {
    const channel = this.#partitioner.selectChannel(record);
    const index = channel === Channel.All ? 0 : channel;
    const at = index * Told.Slots;
    const time = this.#time;
    const told = this.#told;
    if (told[at + Told.Watermark] !== this.watermark) this.#tellWatermark(index);
    if (told[at + Told.Stamp] !== time[Time.Stamp]) {
      told[at + Told.Stamp] = time[Time.Stamp];
      this.#rings[index].sendSignal((Signal.Stamp << 8) | Frame.Signal, time[Time.Stamp]);
    }
    if (!Object.is(told[at + Told.Timestamp], time[Time.Timestamp])) {
      told[at + Told.Timestamp] = time[Time.Timestamp];
      this.#rings[index].sendSignal((Signal.Timestamp << 8) | Frame.Signal, time[Time.Timestamp]);
    }
    return channel;
  }

  tellAll(): void {
    for (let index = 0; index < this.#rings.length; index++) this.#tellIfNews(index);
  }

  /** Behind a full ring, watermarks would only pile up. */
  tellThoseWithRoom(): void {
    for (let index = 0; index < this.#rings.length; index++) {
      if (!this.#rings[index].hasQueue) this.#tellIfNews(index);
    }
  }

  #tellIfNews(index: number): void {
    if (this.#told[index * Told.Slots + Told.Watermark] !== this.watermark)
      this.#tellWatermark(index);
  }

  /** A reader takes a watermark for the next stamp too, which it is on the edge after the stamper. */
  #tellWatermark(index: number): void {
    const at = index * Told.Slots;
    this.#told[at + Told.Watermark] = this.#told[at + Told.Stamp] = this.watermark;
    this.#rings[index].sendSignal((Signal.Watermark << 8) | Frame.Signal, this.watermark);
  }
}
