import { detach } from '../core/detach.js';
import { show } from '../core/errors.js';
import type { Key } from '../core/key.js';
import { ownKey } from './key-table.js';

/** A Map whose keys are compared by value. Far smaller than a KeyTable, and keeps its order. */
export class ValueMap<V> {
  readonly #map = new Map<Key, V>();
  /** By their spelling, the frozen arrays that stand in `#map` for all that equal them. */
  #arrays: Map<string, Key> | undefined = undefined;

  get size(): number {
    return this.#map.size;
  }

  get(key: Key): V | undefined {
    return this.#map.get(this.#known(key));
  }

  has(key: Key): boolean {
    return this.#map.has(this.#known(key));
  }

  set(key: Key, value: V): void {
    if (typeof key === 'string') this.#map.set(detach(key), value);
    else this.#map.set(isSingle(key) ? key : this.#adopt(key), value);
  }

  delete(key: Key): boolean {
    const found = this.#map.delete(this.#known(key));
    if (found && typeof key === 'object') this.#arrays!.delete(spell(key));
    return found;
  }

  clear(): void {
    this.#map.clear();
    this.#arrays = undefined;
  }

  entries(): IterableIterator<[Key, V]> {
    return this.#map.entries();
  }

  keys(): IterableIterator<Key> {
    return this.#map.keys();
  }

  values(): IterableIterator<V> {
    return this.#map.values();
  }

  #known(key: Key): Key {
    if (isSingle(key)) return key;
    const spelling = spell(key);
    return this.#arrays?.get(spelling) ?? ABSENT;
  }

  #adopt(key: Key): Key {
    const spelling = spell(key);
    this.#arrays ??= new Map();
    let own = this.#arrays.get(spelling);
    if (own === undefined) this.#arrays.set(spelling, (own = frozen(ownKey(key))));
    return own;
  }
}

const ABSENT: Key = [];

function isSingle(key: unknown): boolean {
  return (
    typeof key === 'string' ||
    typeof key === 'number' ||
    typeof key === 'boolean' ||
    typeof key === 'bigint'
  );
}

function frozen(key: Key): Key {
  return typeof key === 'object' ? Object.freeze(key.map(frozen)) : key;
}

/** Text that only equal keys share. */
function spell(key: unknown): string {
  if (typeof key === 'string') return JSON.stringify(key);
  if (typeof key === 'bigint') return `${key}n`;
  if (isSingle(key)) return String(key);
  if (Array.isArray(key)) return `[${Array.from(key, spell).join()}]`;
  throw new TypeError(
    `A key in a map state must be a string, number, bigint or boolean, or an array of these, but got ${show(key)}.`,
  );
}
