import { LAST_CHUNK, Signal } from '../core/flow.js';
import type { Partitioner } from '../partitioning/strategy.js';

// `inOrder` gets a source's order back by cutting its records into numbered chunks.

/** Whether an edge's sender numbers the chunks, passes numbered ones on, or sends them to be merged. */
export type ChunkRole = 'marks' | 'passes' | 'merges';

type SendSignal = (channel: number, kind: Signal, value: number) => void;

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

/** A channel as the merger sees it. */
export interface ChunkedChannel {
  /** The chunk that comes next on it, while it is not that chunk's turn. */
  waitingChunk: number | undefined;
  readonly atBarrier: boolean;
}

/** Pauses each of a receiver's channels until it is the turn of the chunk that comes next there. */
export class ChunkMerger {
  next = 0;

  onStart(channel: ChunkedChannel, chunk: number): void {
    if (chunk !== this.next) channel.waitingChunk = chunk;
  }

  onEnd(channels: readonly ChunkedChannel[], chunk: number): void {
    this.next = chunk + 1;
    const waiting = channels.find(({ waitingChunk }) => waitingChunk === this.next);
    if (waiting) waiting.waitingChunk = undefined;
  }

  /** Once only last chunks are left, or hold a barrier up, they pass one channel after another. */
  startLastChunk(channels: readonly ChunkedChannel[]): void {
    const open = channels.filter(({ atBarrier }) => !atBarrier);
    if (open.length > 0 && open.every(({ waitingChunk }) => waitingChunk === LAST_CHUNK)) {
      open[0].waitingChunk = undefined;
    }
  }
}
