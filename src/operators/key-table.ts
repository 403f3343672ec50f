import { detach } from '../core/detach.js';
import { badKey, type Key } from '../core/key.js';
import { murmur } from '../partitioning/key-groups.js';
import { hashKey } from '../partitioning/key-hash.js';

/** A Map holds 2^24 entries at most, and fewer once some have been deleted. */
const MAP_LIMIT = 8_000_000;
const ARRAY_BUCKET_MASK = (1 << 23) - 1;

/**
 * Values by key, with keys compared by value and no limit on their number. A key has a slot, so that
 * reading and then changing its value takes one look-up.
 */
export class KeyTable<V> {
  /** By slot; `undefined` where a key was deleted. */
  readonly keys: (Key | undefined)[] = [];
  readonly values: V[] = [];
  #slots = new Map<unknown, number>();
  readonly #fullMaps: Map<unknown, number>[] = [];
  /** Array keys: the first slot for each hash, and each slot's successor. */
  readonly #buckets = new Map<number, number>();
  readonly #nextInBucket: number[] = [];
  readonly #freeSlots: number[] = [];

  get size(): number {
    return this.keys.length - this.#freeSlots.length;
  }

  /** The key's slot, or -1. */
  find(key: unknown): number {
    if (typeof key === 'object') return this.#findArray(key);
    return this.#slots.get(key) ?? this.#findInFullMaps(key);
  }

  /** For a key that is not there yet. Returns its slot. */
  add(key: unknown, value: V): number {
    const kept = ownKey(key);
    const slot = this.#freeSlots.pop() ?? this.keys.length;
    this.keys[slot] = kept;
    this.values[slot] = value;
    if (typeof kept === 'object') {
      const bucket = bucketOf(kept);
      while (this.#nextInBucket.length < slot) this.#nextInBucket.push(-1);
      this.#nextInBucket[slot] = this.#buckets.get(bucket) ?? -1;
      this.#buckets.set(bucket, slot);
    } else if (this.#slots.set(kept, slot).size === MAP_LIMIT) {
      this.#fullMaps.push(this.#slots);
      this.#slots = new Map();
    }
    return slot;
  }

  #findInFullMaps(key: unknown): number {
    for (let i = 0; i < this.#fullMaps.length; i++) {
      const slot = this.#fullMaps[i].get(key);
      if (slot !== undefined) return slot;
    }
    return -1;
  }

  #findArray(key: unknown): number {
    if (!Array.isArray(key)) throw badKey(key);
    let slot = this.#buckets.get(bucketOf(key)) ?? -1;
    while (slot >= 0 && !sameKey(this.keys[slot]!, key)) slot = this.#nextInBucket[slot];
    return slot;
  }
}

/** A copy that shares nothing with the record it came from. Throws if `key` is not a key. */
export function ownKey(key: unknown): Key {
  if (typeof key === 'string') return detach(key);
  // Adding 0 turns -0 into 0.
  if (typeof key === 'number') return key + 0;
  if (typeof key === 'boolean' || typeof key === 'bigint') return key;
  if (Array.isArray(key)) return key.map(ownKey);
  throw badKey(key);
}

/** Java's own hash of a tuple collides too often for a table: [0, 31] with [1, 0]. */
function bucketOf(key: readonly unknown[]): number {
  let hash = 0;
  for (let i = 0; i < key.length; i++) hash = murmur(hash ^ hashKey(key[i], key));
  return hash & ARRAY_BUCKET_MASK;
}

function sameKey(a: Key, b: Key): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return a === b || Object.is(a, b);
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!sameKey(a[i], b[i])) return false;
  return true;
}
