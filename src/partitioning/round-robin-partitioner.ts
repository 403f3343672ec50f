import type { Partitioner } from './strategy.js';

/** Takes the channels in turn, so that their record counts stay within one of each other. */
export class RoundRobinPartitioner implements Partitioner {
  readonly #lastChannel: number;
  #upcoming: number;

  constructor(channelCount: number, firstChannel: number) {
    this.#lastChannel = channelCount - 1;
    this.#upcoming = firstChannel;
  }

  selectChannel(): number {
    const channel = this.#upcoming;
    this.#upcoming = channel === this.#lastChannel ? 0 : channel + 1;
    return channel;
  }
}
