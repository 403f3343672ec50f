import type { Key } from '../core/key.js';
import { KeyTable, ownKey } from './key-table.js';

const enum Slot {
  /** The key has no state and no timer. */
  Absent = -1,
  NotLookedUp = -2,
}

/**
 * Gives a slot to each key that has state or timers, which keep their data in arrays by slot. The
 * current key is looked up at most once, however many of them a function uses.
 */
export class KeySlots {
  key: Key | undefined = undefined;
  #slot: number = Slot.NotLookedUp;
  /** For each key, how many states and timers hold its slot. */
  readonly #table = new KeyTable<number>();

  get size(): number {
    return this.#table.size;
  }

  select(key: Key | undefined): void {
    this.key = key;
    this.#slot = Slot.NotLookedUp;
  }

  selectSlot(slot: number): void {
    const key = this.keyAt(slot);
    // The user's code could change an array.
    this.key = typeof key === 'object' ? ownKey(key) : key;
    this.#slot = slot;
  }

  keyAt(slot: number): Key {
    return this.#table.keys[slot]!;
  }

  /** The current key's slot, or a negative number. */
  find(): number {
    if (this.#slot !== Slot.NotLookedUp) return this.#slot;
    if (this.key === undefined) throw noCurrentKey();
    return (this.#slot = this.#table.find(this.key));
  }

  /** The current key's slot, which stays its own until each `hold` has had its `release`. */
  hold(): number {
    const slot = this.find();
    if (slot < 0) return (this.#slot = this.#table.add(this.key, 1));
    this.#table.values[slot]++;
    return slot;
  }

  release(slot: number): void {
    if (--this.#table.values[slot] > 0) return;
    this.#table.delete(slot);
    if (slot === this.#slot) this.#slot = Slot.Absent;
  }
}

export function noCurrentKey(): Error {
  return new Error(
    'There is no current key. Keys, keyed state and timers need keyBy() directly before this ' +
      'operator, and exist only while it handles a keyed record, a window or a timer.',
  );
}
