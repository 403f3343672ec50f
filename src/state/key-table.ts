import { SHORTEST_SLICE } from '../core/detach.js';
import { badKey, type Key } from '../core/key.js';
import { hashKey } from '../partitioning/key-hash.js';
import { Dictionary } from '../records/dictionary.js';
import { Fingerprint, MOST_TWINS, SEED } from '../records/fingerprint.js';

const enum Cell {
  Hash,
  /** The slot plus one; 0 in an empty cell. */
  Slot,
  Words,
}

const FIRST_CELLS = 8;
/** So that a long key which many tables hold, such as one for each window, is copied once. */
const longKeys = new Dictionary(1 << 14);
/** A larger table takes long to hash again, so it does that only once more. */
const MOST_TO_REFINE = 1 << 16;
const MOST_EXPECTED = 128;

/**
 * Values by key, with keys compared by value and no limit on their number. A key has a slot, so that
 * reading and then changing its value takes one look-up. Unlike a Map it takes array keys, holds
 * more than 2^24, and hashes a fresh string without a call into the runtime.
 */
export class KeyTable<V> {
  /** By slot; `undefined` where a key was deleted. */
  readonly keys: (Key | undefined)[] = [];
  readonly values: V[] = [];
  /** Open addressing, at most half full. */
  #cells: Int32Array;
  #mask: number;
  readonly #freeSlots: number[] = [];
  /** No two 32-bit integers share a hash, so among them a key need not be fetched and compared. */
  #onlyInt32 = true;
  #fingerprint: Fingerprint;

  /** Growing is most of a small table's cost, so it starts from what a table `like` it has learned. */
  constructor(like?: KeyTable<unknown>) {
    let cells = FIRST_CELLS;
    while (cells <= Math.min(like?.size ?? 0, MOST_EXPECTED - 1) * 2) cells *= 2;
    this.#fingerprint = like ? like.#fingerprint : Fingerprint.LENGTH_ONLY;
    this.#cells = new Int32Array(cells * Cell.Words);
    this.#mask = this.#cells.length - Cell.Words;
  }

  get size(): number {
    return this.keys.length - this.#freeSlots.length;
  }

  /** The key's slot, or -1. Throws if `key` is not a key. */
  find(key: unknown): number {
    const hash = hashOf(key, this.#fingerprint);
    const cells = this.#cells;
    for (let at = hash & this.#mask; ; at = (at + Cell.Words) & this.#mask) {
      const slot = cells[at + Cell.Slot] - 1;
      if (slot < 0) return -1;
      if (cells[at] !== hash) continue;
      if (this.#onlyInt32 && isInt32(key)) return slot;
      const kept = this.keys[slot];
      if (typeof key === 'string' ? Object.is(kept, key) : sameKey(kept!, key as Key)) return slot;
    }
  }

  /** For a key that is not there yet. Returns its slot. */
  add(key: unknown, value: V): number {
    const kept = ownKey(key);
    this.#onlyInt32 &&= isInt32(kept);
    if (this.size * 2 * Cell.Words >= this.#cells.length) this.#grow();
    const slot = this.#freeSlots.pop() ?? this.keys.length;
    this.keys[slot] = kept;
    this.values[slot] = value;
    const hash = hashOf(kept, this.#fingerprint);
    if (this.#place(hash, slot + 1) >= MOST_TWINS && typeof kept === 'string')
      this.#refine(kept, hash);
    return slot;
  }

  /** Frees a slot for a later key. */
  delete(slot: number): void {
    const cells = this.#cells;
    const mask = this.#mask;
    let hole = hashOf(this.keys[slot], this.#fingerprint) & mask;
    while (cells[hole + Cell.Slot] !== slot + 1) hole = (hole + Cell.Words) & mask;
    // Later cells of the run move up, unless that would put one before its first choice.
    for (let at = hole; cells[(at = (at + Cell.Words) & mask) + Cell.Slot] !== 0;) {
      if (((at - (cells[at] & mask)) & mask) < ((at - hole) & mask)) continue;
      cells[hole] = cells[at];
      cells[hole + Cell.Slot] = cells[at + Cell.Slot];
      hole = at;
    }
    cells[hole + Cell.Slot] = 0;
    this.keys[slot] = undefined;
    if (typeof this.values[slot] !== 'number') this.values[slot] = undefined as V;
    this.#freeSlots.push(slot);
  }

  /** Visits the keys in the order of their slots. */
  each(visit: (key: Key, value: V) => void): void {
    const { keys, values } = this;
    for (let slot = 0; slot < keys.length; slot++) {
      if (keys[slot] !== undefined) visit(keys[slot]!, values[slot]);
    }
  }

  /** Keeps the room, for a table that will fill again. */
  clear(): void {
    this.keys.length = this.values.length = this.#freeSlots.length = 0;
    this.#cells.fill(0);
  }

  /** Returns how many other keys have the hash. */
  #place(hash: number, slotPlusOne: number): number {
    const cells = this.#cells;
    let at = hash & this.#mask;
    let twins = 0;
    for (; cells[at + Cell.Slot] !== 0; at = (at + Cell.Words) & this.#mask) {
      twins += +(cells[at] === hash);
    }
    cells[at] = hash;
    cells[at + Cell.Slot] = slotPlusOne;
    return twins;
  }

  #refine(text: string, hash: number): void {
    const { keys } = this;
    if (this.#fingerprint === Fingerprint.WHOLE) return;
    let at = hash & this.#mask;
    while (this.#cells[at] !== hash) at = (at + Cell.Words) & this.#mask;
    const twin = String(keys[this.#cells[at + Cell.Slot] - 1]);
    const finer =
      this.size > MOST_TO_REFINE ? Fingerprint.WHOLE : this.#fingerprint.telling(text, twin);
    this.#fingerprint = finer;
    this.#cells.fill(0);
    for (let slot = 0; slot < keys.length; slot++) {
      if (keys[slot] !== undefined) this.#place(hashOf(keys[slot], finer), slot + 1);
    }
  }

  #grow(): void {
    const old = this.#cells;
    this.#cells = new Int32Array(old.length * 2);
    this.#mask = this.#cells.length - Cell.Words;
    for (let at = 0; at < old.length; at += Cell.Words) {
      if (old[at + Cell.Slot] !== 0) this.#place(old[at], old[at + Cell.Slot]);
    }
  }
}

/** A copy that shares nothing with the record it came from. Throws if `key` is not a key. */
export function ownKey(key: unknown): Key {
  if (typeof key === 'string') return key.length < SHORTEST_SLICE ? key : longKeys.detach(key);
  // Adding 0 turns -0 into 0.
  if (typeof key === 'number') return key + 0;
  if (typeof key === 'boolean' || typeof key === 'bigint') return key;
  if (Array.isArray(key)) return key.map(ownKey);
  throw badKey(key);
}

function isInt32(key: unknown): key is number {
  return typeof key === 'number' && (key | 0) === key;
}

/** Not Java's hash: a subtask's keys agree in part of that, and [0, 31] has the hash of [1, 0]. */
function hashOf(key: unknown, fingerprint: Fingerprint): number {
  let hash: number;
  if (typeof key === 'string') hash = fingerprint.of(key);
  else hash = SEED ^ (isInt32(key) ? key : hashOther(key));
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

function hashOther(key: unknown): number {
  if (typeof key === 'number' && Number.isSafeInteger(key)) {
    return key ^ Math.imul(key / 2 ** 32, 0x9e3779b1);
  }
  if (!Array.isArray(key)) return hashKey(key);
  let hash = key.length;
  for (let i = 0; i < key.length; i++)
    hash = Math.imul(hash, 0x9e3779b1) ^ hashOf(key[i], Fingerprint.WHOLE);
  return hash;
}

function sameKey(a: Key, b: Key): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return a === b || Object.is(a, b);
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!sameKey(a[i], b[i])) return false;
  return true;
}
