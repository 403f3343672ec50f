/** A wait cannot be withdrawn, so this bounds how long one outlives its subtask. */
const WAIT_MS = 50;

/**
 * Makes chunks start in the order of their numbers, when each has its subtask fixed in advance. A
 * barrier or a stop could otherwise leave out a chunk that a later one, already begun, waits for.
 */
export class Turnstile {
  readonly #started: Int32Array;
  readonly #wake: () => void;
  #waiting = false;

  /** `started` is a shared word that counts the chunks begun. */
  constructor(started: Int32Array, wake: () => void) {
    this.#started = started;
    this.#wake = wake;
  }

  /** After false, the subtask is woken to try again. */
  enter(turn: number): boolean {
    const current = Atomics.compareExchange(this.#started, 0, turn, turn + 1);
    if (current === turn) Atomics.notify(this.#started, 0);
    else if (!this.#waiting) void this.#wait(current);
    return current === turn;
  }

  async #wait(current: number): Promise<void> {
    this.#waiting = true;
    await Atomics.waitAsync(this.#started, 0, current, WAIT_MS).value;
    this.#waiting = false;
    this.#wake();
  }
}
