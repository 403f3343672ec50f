import type { Flow, Push } from '../core/flow.js';
import type { ChannelLoad } from '../partitioning/strategy.js';
import type { RingWriter } from './ring-writer.js';

/** A reader's window holds about 100 ms of its work, which makes a batch about 4 ms. */
const BATCHES_PER_WINDOW = 25;
/** However quick records have been so far, a slow one holds up no more than this many in its batch. */
const LARGEST_BATCH = 256;

/** Fills one channel's batch, and then moves to a free one. Each gets a batch to work on and one to wait. */
export class BatchLoad implements ChannelLoad {
  channel: number;
  readonly #rings: readonly RingWriter[];
  readonly #flow: Flow;
  /** By channel: where its latest batch starts. */
  readonly #starts: Int32Array;
  #batchWords = 0;
  /** 0 between batches. */
  #recordsLeft = 0;

  constructor(rings: readonly RingWriter[], first: number, flow: Flow) {
    this.channel = first;
    this.#rings = rings;
    this.#flow = flow;
    this.#starts = Int32Array.from(rings, (ring) => ring.total);
  }

  /** Wraps the push that writes to `channel`. When no channel is free for the next batch, the turn ends. */
  counting(write: Push, onBatchEnd: () => void): Push {
    return (value, time) => {
      if (this.#recordsLeft === 0 && !this.findsFreeChannel()) this.#waitForChannel();
      write(value, time);
      const ring = this.#rings[this.channel];
      const words = (ring.total - this.#starts[this.channel]) | 0;
      if (--this.#recordsLeft > 0 && words < this.#batchWords) return;
      this.#recordsLeft = 0;
      onBatchEnd();
      ring.publish();
      if (!this.findsFreeChannel()) this.#flow.endTurn();
    };
  }

  /** Whether a batch is under way, or can start now. If not, a reader rings when it has moved on. */
  readonly findsFreeChannel = (): boolean => {
    if (this.#recordsLeft > 0 || this.#startOnFree()) return true;
    // Ask, then look: a reader that moved on before seeing the request will not ring.
    for (const ring of this.#rings) ring.askToBeRung();
    return this.#startOnFree();
  };

  #waitForChannel(): void {
    if (this.#flow.waitInCall(this.findsFreeChannel)) return;
    this.#start((this.channel + 1) % this.#rings.length);
  }

  /** Prefers an idle channel to one that is at work on its only batch. */
  #startOnFree(): boolean {
    const rings = this.#rings;
    let free = -1;
    for (let distance = 1; distance <= rings.length; distance++) {
      const channel = (this.channel + distance) % rings.length;
      if (rings[channel].isReadUpTo(rings[channel].total)) {
        free = channel;
        break;
      }
      if (free < 0 && rings[channel].isReadUpTo(this.#starts[channel])) free = channel;
    }
    if (free >= 0) this.#start(free);
    return free >= 0;
  }

  #start(channel: number): void {
    const ring = this.#rings[(this.channel = channel)];
    this.#starts[channel] = ring.total;
    this.#batchWords = Math.ceil(ring.window / BATCHES_PER_WINDOW);
    this.#recordsLeft = LARGEST_BATCH;
  }
}
