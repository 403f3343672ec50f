/** What a sleeping thread waits for. A peer wakes it only for one of these. */
export const enum Wants {
  Input = 1,
  Room = 2,
  Anything = 3,
}

const AWAKE = 0;

/** One shared word by which any thread can wake one that runs subtasks. */
export class Doorbell {
  readonly #words: Int32Array;
  readonly #index: number;
  #listening = false;

  constructor(words: Int32Array, index: number) {
    this.#words = words;
    this.#index = index;
  }

  /** Call after publishing the news. Costs one load unless the owner sleeps and wants it. */
  ring(news: Wants): void {
    if ((Atomics.load(this.#words, this.#index) & news) === 0) return;
    Atomics.store(this.#words, this.#index, AWAKE);
    Atomics.notify(this.#words, this.#index);
  }

  /** Blocks the owner's thread. It may return early, so callers look again. */
  sleep(wants: Wants, isReady: () => boolean, timeoutMs: number): boolean {
    // The word is set before the check, so news that the check misses finds it set, and clears it.
    Atomics.store(this.#words, this.#index, wants);
    const rung =
      isReady() || Atomics.wait(this.#words, this.#index, wants, timeoutMs) !== 'timed-out';
    Atomics.store(this.#words, this.#index, AWAKE);
    return rung;
  }

  /** As `sleep`, leaving the event loop free. Returns false if there is no need to wait. */
  listen(isReady: () => boolean, onRing: () => void): boolean {
    Atomics.store(this.#words, this.#index, Wants.Anything);
    if (isReady()) return false;
    // A wait cannot be withdrawn, so one that is left from the last sleep serves again.
    if (this.#listening) return true;
    const wait = Atomics.waitAsync(this.#words, this.#index, Wants.Anything);
    if (!wait.async) return false;
    this.#listening = true;
    void wait.value.then(() => {
      this.#listening = false;
      onRing();
    });
    return true;
  }

  stopListening(): void {
    Atomics.store(this.#words, this.#index, AWAKE);
  }

  /** Ends a leftover wait, which would keep the shared memory alive. */
  dispose(): void {
    Atomics.notify(this.#words, this.#index);
  }
}
