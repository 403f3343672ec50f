import type { Key } from '../core/key.js';
import { ownKey } from './key-table.js';
import { ValueMap } from './value-map.js';

interface Entry {
  readonly key: Key;
  deadline: number;
  earlier: Entry | undefined;
  later: Entry | undefined;
}

/**
 * When each entry of one map expires, in the order of the last writes and so earliest first. The order
 * is a linked list: deleting a key from a Map and setting it again gets slower each time it is done.
 */
export class Deadlines {
  first: Entry | undefined = undefined;
  #last: Entry | undefined = undefined;
  readonly #entries = new ValueMap<Entry>();

  set(key: Key, deadline: number): void {
    let entry = this.#entries.get(key);
    if (entry !== undefined) this.#unlink(entry);
    else {
      entry = { key: ownKey(key), deadline, earlier: undefined, later: undefined };
      this.#entries.set(key, entry);
    }
    entry.deadline = deadline;
    entry.earlier = this.#last;
    entry.later = undefined;
    if (this.#last !== undefined) this.#last.later = entry;
    else this.first = entry;
    this.#last = entry;
  }

  /** The key must be there. */
  delete(key: Key): void {
    this.#unlink(this.#entries.get(key)!);
    this.#entries.delete(key);
  }

  list(): Entry[] {
    const entries = [];
    for (let entry = this.first; entry !== undefined; entry = entry.later) entries.push(entry);
    return entries;
  }

  #unlink({ earlier, later }: Entry): void {
    if (earlier !== undefined) earlier.later = later;
    else this.first = later;
    if (later !== undefined) later.earlier = earlier;
    else this.#last = earlier;
  }
}
