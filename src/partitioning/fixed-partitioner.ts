import type { Partitioner } from './strategy.js';

/** For strategies whose wiring leaves no choice. */
export class FixedPartitioner implements Partitioner {
  readonly #channel: number;

  constructor(channel: number) {
    this.#channel = channel;
  }

  selectChannel(): number {
    return this.#channel;
  }
}
