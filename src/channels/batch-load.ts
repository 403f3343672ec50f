import type { ChannelLoad } from '../partitioning/strategy.js';
import type { RingWriter } from './ring-writer.js';

/** A reader's window holds about 100 ms of its work, which makes a batch about 2 ms. */
const BATCHES_PER_WINDOW = 50;

/** Tells which of a writer's channels are free. Each gets one batch to work on and one to wait. */
export class BatchLoad implements ChannelLoad {
  readonly #rings: readonly RingWriter[];
  readonly #awaitRoom: (isReady: () => boolean) => boolean;
  /** By channel: where its latest batch starts. */
  readonly #starts: Int32Array;
  #channel: number;
  #batchWords = 0;

  constructor(
    rings: readonly RingWriter[],
    first: number,
    awaitRoom: (isReady: () => boolean) => boolean,
  ) {
    this.#rings = rings;
    this.#awaitRoom = awaitRoom;
    this.#starts = Int32Array.from(rings, (ring) => ring.total);
    this.#channel = first;
  }

  batchIsFull(): boolean {
    const channel = this.#channel;
    return ((this.#rings[channel].total - this.#starts[channel]) | 0) >= this.#batchWords;
  }

  startBatch(): number {
    this.#rings[this.#channel].publish();
    if (!this.#moveToFree() && !this.#awaitRoom(this.#askAndMove)) {
      this.#channel = (this.#channel + 1) % this.#rings.length;
    }
    const ring = this.#rings[this.#channel];
    this.#starts[this.#channel] = ring.total;
    this.#batchWords = Math.ceil(ring.window / BATCHES_PER_WINDOW);
    return this.#channel;
  }

  // Ask, then look: a reader that moved on before seeing the request will not ring.
  readonly #askAndMove = (): boolean => {
    for (let i = 0; i < this.#rings.length; i++) this.#rings[i].askToBeRung();
    return this.#moveToFree();
  };

  /** Prefers an idle channel to one that is at work on its only batch. */
  #moveToFree(): boolean {
    const rings = this.#rings;
    let free = -1;
    for (let step = 1; step <= rings.length; step++) {
      const channel = (this.#channel + step) % rings.length;
      if (rings[channel].isReadUpTo(rings[channel].total)) {
        free = channel;
        break;
      }
      if (free < 0 && rings[channel].isReadUpTo(this.#starts[channel])) free = channel;
    }
    if (free >= 0) this.#channel = free;
    return free >= 0;
  }
}
