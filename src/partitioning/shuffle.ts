import { murmur } from './key-groups.js';
import type { Partitioner, Strategy } from './strategy.js';
import { allToAll } from './wiring.js';

/** Draws from a xorshift generator: unlike `Math.random`, it takes a seed and stays in integers. */
class RandomPartitioner implements Partitioner {
  readonly #channelCount: number;
  #state: number;

  constructor(channelCount: number, seed: number) {
    this.#channelCount = channelCount;
    // A state of zero would stay zero.
    this.#state = murmur(seed) | 1;
  }

  selectChannel(): number {
    let state = this.#state;
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    this.#state = state;
    // Scales 21 random bits to the channel count without a division.
    return ((state >>> 11) * this.#channelCount) >>> 21;
  }
}

export const shuffle: Strategy = {
  name: 'SHUFFLE',
  wiring: allToAll,
  createPartitioner: ({ channelCount, seed }) => new RandomPartitioner(channelCount, seed),
};
