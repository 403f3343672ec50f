import { setTimeout as sleep } from 'node:timers/promises';

/** A count that threads share. Pass `buffer` as a job's param and wrap it again in the job. */
export class SharedCount {
  #word;

  constructor(buffer = new SharedArrayBuffer(4)) {
    this.buffer = buffer;
    this.#word = new Int32Array(buffer);
  }

  get value() {
    return Atomics.load(this.#word, 0);
  }

  /** Returns the new count. */
  add(amount = 1) {
    const before = Atomics.add(this.#word, 0, amount);
    Atomics.notify(this.#word, 0);
    return before + amount;
  }

  /** Resolves once the count is at least `target`. Gives up, so that a failed test can exit. */
  async reached(target, timeoutMs = 30_000) {
    // A pending waitAsync keeps no thread alive; the timer does.
    const alive = setTimeout(() => {}, timeoutMs);
    try {
      for (let seen = this.value; seen < target; seen = this.value) {
        if ((await Atomics.waitAsync(this.#word, 0, seen, timeoutMs).value) === 'timed-out') {
          throw new Error(`The count stayed at ${seen}, short of ${target}.`);
        }
      }
    } finally {
      clearTimeout(alive);
    }
  }

  /** Blocks this thread until the count is at least `target`. */
  blockUntil(target) {
    for (let seen = this.value; seen < target; seen = this.value) Atomics.wait(this.#word, 0, seen);
  }

  /** Resolves with the count once it has begun and then stood still for `quietMs`. */
  async settled(quietMs = 100) {
    await this.reached(1);
    for (;;) {
      const before = this.value;
      await sleep(quietMs);
      if (this.value === before) return before;
    }
  }
}

/** A gate that one thread opens and others wait at. */
export class SharedLatch extends SharedCount {
  open() {
    this.add();
  }

  opened() {
    return this.reached(1);
  }

  block() {
    this.blockUntil(1);
  }
}

/** Holds this thread as slow user code would, but without using the CPU. */
export function blockFor(durationMs) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, durationMs);
}
