import { show } from '../../core/errors.js';
import type { Key } from '../../core/key.js';
import type { SubtaskPart } from '../saved-state.js';
import type { MapState } from './types.js';
import { ValueMap } from './value-map.js';
import { checkStateName, stored } from './values.js';

type Saved = [name: string, entries: [Key, unknown][]][];

class BroadcastMap extends ValueMap<unknown> implements MapState<Key, unknown> {
  readonly #name: string;
  readonly #owner: BroadcastStates;

  constructor(name: string, owner: BroadcastStates) {
    super();
    this.#name = name;
    this.#owner = owner;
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

  #checkWritable(): void {
    if (this.#owner.writable) return;
    throw new Error(
      `The broadcast state ${show(this.#name)} is read-only here. Only ${this.#owner.writer}, which ` +
        'gets the broadcast side, may change it, so that it stays the same in every subtask.',
    );
  }
}

/** An operator's broadcast states, by name. */
export class BroadcastStates implements SubtaskPart {
  readonly kind = 'subtask';
  /** True while the broadcast side's method runs. */
  writable = false;
  /** The name of that method. */
  readonly writer: string;
  readonly #subtaskIndex: number;
  readonly #maps = new Map<string, BroadcastMap>();

  constructor(writer: string, subtaskIndex: number) {
    this.writer = writer;
    this.#subtaskIndex = subtaskIndex;
  }

  map(name: string): MapState<Key, unknown> {
    return this.#maps.get(name) ?? this.#create(name);
  }

  save(): Saved | undefined {
    return this.size() === 0 ? undefined : [...this.#maps].map(([name, map]) => [name, [...map]]);
  }

  restore(saved: readonly unknown[]): void {
    this.writable = true;
    for (const [name, entries] of (saved[this.#subtaskIndex % saved.length] ?? []) as Saved) {
      for (const [key, value] of entries) this.map(name).set(key, value);
    }
    this.writable = false;
  }

  size(): number {
    return [...this.#maps.values()].reduce((sum, map) => sum + map.size, 0);
  }

  #create(name: string): BroadcastMap {
    checkStateName('broadcastState', name);
    const map = new BroadcastMap(name, this);
    this.#maps.set(name, map);
    return map;
  }
}
