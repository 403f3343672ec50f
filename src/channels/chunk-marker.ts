import { Signal } from '../core/flow.js';
import type { Partitioner } from '../partitioning/strategy.js';

export type SendSignal = (channel: number, kind: Signal, value: number) => void;

/** Numbers the runs of records that a single sender gives each channel, for `inOrder` to merge. */
export class ChunkMarker implements Partitioner {
  readonly #partitioner: Partitioner;
  readonly #send: SendSignal;
  #channel = -1;
  #chunk = -1;

  constructor(partitioner: Partitioner, send: SendSignal) {
    this.#partitioner = partitioner;
    this.#send = send;
  }

  selectChannel(record: unknown): number {
    const channel = this.#partitioner.selectChannel(record);
    if (channel !== this.#channel) {
      this.endChunk();
      this.#channel = channel;
      this.#send(channel, Signal.ChunkStart, ++this.#chunk);
    }
    return channel;
  }

  endChunk(): void {
    const channel = this.#channel;
    this.#channel = -1;
    if (channel >= 0) this.#send(channel, Signal.ChunkEnd, this.#chunk);
  }
}
