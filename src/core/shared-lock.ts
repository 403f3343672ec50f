const FREE = 0;
const WAIT_MS = 50;

/** A mutex between threads, in one word of shared memory that holds its owner. Not re-entrant. */
export class SharedLock {
  readonly #words: Int32Array;
  readonly #index: number;

  constructor(words: Int32Array, index = 0) {
    this.#words = words;
    this.#index = index;
  }

  /**
   * Blocks until the lock is taken. `owner` must not be 0. `whileWaiting` runs after each wait of
   * at most 50 ms, and may throw to give up, since a holder that was terminated never releases.
   */
  acquire(owner = 1, whileWaiting?: () => void): void {
    for (;;) {
      const holder = Atomics.compareExchange(this.#words, this.#index, FREE, owner);
      if (holder === FREE) return;
      // The wait ends at once if the word has changed since, so a release cannot be missed.
      Atomics.wait(this.#words, this.#index, holder, WAIT_MS);
      whileWaiting?.();
    }
  }

  /** Takes the lock only if it is free. */
  tryAcquire(owner: number): boolean {
    return Atomics.compareExchange(this.#words, this.#index, FREE, owner) === FREE;
  }

  release(): void {
    Atomics.store(this.#words, this.#index, FREE);
    this.#wakeAll();
  }

  /** Frees the lock of an owner that has died. Does nothing if another holds it. */
  releaseIfHeldBy(owner: number): void {
    if (Atomics.compareExchange(this.#words, this.#index, owner, FREE) === owner) this.#wakeAll();
  }

  // All, not one: the one woken might give up instead of taking the lock.
  #wakeAll(): void {
    Atomics.notify(this.#words, this.#index);
  }
}
