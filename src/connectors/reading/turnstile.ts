import { watching } from './word-watch.js';

/**
 * Makes chunks start in the order of their numbers, when each has its subtask fixed in advance. A
 * barrier or a stop could otherwise leave out a chunk that a later one, already begun, waits for.
 */
export class Turnstile {
  readonly #started: Int32Array;
  readonly #watch: ReturnType<typeof watching>;

  /** `started` is a shared word that counts the chunks begun. */
  constructor(started: Int32Array, wake: () => void) {
    this.#started = started;
    this.#watch = watching(wake);
  }

  /** After false, the subtask is woken to try again. */
  enter(turn: number): boolean {
    const current = Atomics.compareExchange(this.#started, 0, turn, turn + 1);
    if (current === turn) Atomics.notify(this.#started, 0);
    else this.#watch(this.#started, current);
    return current === turn;
  }
}
