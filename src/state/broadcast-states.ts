import { clockMs } from '../core/clock.js';
import { show } from '../core/errors.js';
import type { Key } from '../core/key.js';
import { sum } from '../core/numbers.js';
import { ChangeWatch } from '../records/change-watch.js';
import { ByName } from './by-name.js';
import type { SubtaskPart } from './saved-state.js';
import type { MapState } from './types.js';
import { ValueMap } from './value-map.js';
import { checkStateName, stored } from './values.js';

type Saved = [name: string, entries: [Key, unknown][]][];

/** After a routine check for changes, the next waits this many times as long as that one took. */
const REST_PER_CHECK = 100;

class BroadcastMap extends ValueMap<unknown> implements MapState<Key, unknown> {
  readonly #name: string;
  readonly #owner: BroadcastStates;

  constructor(name: string, owner: BroadcastStates) {
    super();
    this.#name = name;
    this.#owner = owner;
  }

  override get(key: Key): unknown {
    const value = super.get(key);
    this.#owner.lend(value, this.#name, key);
    return value;
  }

  override *entries(): IterableIterator<[Key, unknown]> {
    for (const entry of super.entries()) {
      this.#owner.lend(entry[1], this.#name, entry[0]);
      yield entry;
    }
  }

  override *values(): IterableIterator<unknown> {
    for (const [, value] of this.entries()) yield value;
  }

  override set(key: Key, value: unknown): void {
    this.#checkWritable();
    super.set(key, stored(value));
  }

  override delete(key: Key): boolean {
    this.#checkWritable();
    return super.delete(key);
  }

  override clear(): void {
    this.#checkWritable();
    super.clear();
  }

  [Symbol.iterator](): Iterator<[Key, unknown]> {
    return this.entries();
  }

  /** The entries, without lending them to the main side. */
  save(): [Key, unknown][] {
    return [...super.entries()];
  }

  #checkWritable(): void {
    if (this.#owner.writable) return;
    throw new Error(
      `The broadcast state ${show(this.#name)} is read-only here. Only ${this.#owner.writer}, which ` +
        'gets the broadcast side, may change it, so that it stays the same in every subtask.',
    );
  }
}

/**
 * An operator's broadcast states, by name. The main side reads the objects themselves, and they are
 * compared later with what they held. Freezing would miss Maps, Dates and typed arrays, and says
 * nothing in sloppy mode; a proxy would slow every read.
 */
export class BroadcastStates implements SubtaskPart {
  readonly kind = 'subtask';
  /** True while the broadcast side's method runs. */
  writable = false;
  /** The name of that method. */
  readonly writer: string;
  readonly #subtaskIndex: number;
  readonly #maps = new ByName<BroadcastMap>();
  /** What the main side has read since the broadcast side last ran. */
  readonly #lent = new ChangeWatch<[name: string, key: Key]>();
  #nextCheckMs = 0;

  constructor(writer: string, subtaskIndex: number) {
    this.writer = writer;
    this.#subtaskIndex = subtaskIndex;
  }

  map(name: string): MapState<Key, unknown> {
    return this.#maps.get(name) ?? this.#create(name);
  }

  /** Call it with each value that is read. */
  lend(value: unknown, name: string, key: Key): void {
    if (typeof value !== 'object' || value === null || this.writable) return;
    if (!this.#lent.has(value)) this.#lent.add(value, [name, key]);
  }

  /** Throws if the main side has changed anything that it has read. */
  check(): void {
    const changed = this.#lent.findChanged();
    if (changed === undefined) return;
    throw new Error(
      `The object under ${show(changed[1])} in the broadcast state ${show(changed[0])} was changed ` +
        `outside ${this.writer}. Only that method, which gets the broadcast side, may change it, so that it ` +
        'stays the same in every subtask. Change a copy, such as structuredClone(value), or use keyed state.',
    );
  }

  /** As `check`, but only so often that it takes a small share of the time. */
  checkIfDue(): void {
    if (this.#lent.isEmpty) return;
    const startMs = clockMs();
    if (startMs < this.#nextCheckMs) return;
    this.check();
    this.#nextCheckMs = startMs + (clockMs() - startMs) * REST_PER_CHECK;
  }

  /** Call it before the broadcast side's method. */
  startWriting(): void {
    if (!this.#lent.isEmpty) {
      this.check();
      this.#lent.clear();
    }
    this.writable = true;
  }

  save(): Saved | undefined {
    return this.size() === 0 ? undefined : [...this.#maps].map(([name, map]) => [name, map.save()]);
  }

  restore(saved: readonly unknown[]): void {
    this.writable = true;
    for (const [name, entries] of (saved[this.#subtaskIndex % saved.length] ?? []) as Saved) {
      for (const [key, value] of entries) this.map(name).set(key, value);
    }
    this.writable = false;
  }

  size(): number {
    return sum(Array.from(this.#maps.values(), (map) => map.size));
  }

  #create(name: string): BroadcastMap {
    checkStateName('broadcastState', name);
    const map = new BroadcastMap(name, this);
    this.#maps.set(name, map);
    return map;
  }
}
