import type { ChannelLoad, Partitioner, Strategy } from './strategy.js';
import { allToAll } from './wiring.js';

/** However quick records have been so far, a slow one holds up no more than this many in its batch. */
const LARGEST_BATCH = 32;

/** Stays with one channel for a small batch, then moves to one that is free. */
class BalancePartitioner implements Partitioner {
  readonly #load: ChannelLoad;
  #channel = 0;
  #left = 0;

  constructor(load: ChannelLoad) {
    this.#load = load;
  }

  selectChannel(): number {
    if (this.#left === 0 || this.#load.batchIsFull()) {
      this.#channel = this.#load.startBatch();
      this.#left = LARGEST_BATCH;
    }
    this.#left--;
    return this.#channel;
  }
}

export const balance: Strategy = {
  name: 'BALANCE',
  wiring: allToAll,
  createPartitioner: ({ load }) => new BalancePartitioner(load!),
};
