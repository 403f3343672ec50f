import type { Key } from '../core/key.js';
import { Column } from './column.js';
import { Deadlines } from './deadlines.js';
import type { MapState } from './types.js';
import { ValueMap } from './value-map.js';
import { stored } from './values.js';

class MapCell<V> extends ValueMap<V> {
  /** With a time to live. */
  deadlines: Deadlines | undefined = undefined;
}

/** Read for a key that has no cell, so that a bad map key is refused all the same. */
const NOTHING = new MapCell<never>();

export class MapColumn<V> extends Column<MapCell<V>> implements MapState<Key, V> {
  readonly kind = 'mapState';

  get size(): number {
    return this.#map().size;
  }

  get(key: Key): V | undefined {
    return this.#map().get(key);
  }

  has(key: Key): boolean {
    return this.#map().has(key);
  }

  set(key: Key, value: V): void {
    this.#write(key, stored(value), this.deadline());
  }

  delete(key: Key): boolean {
    const map = this.#map();
    if (!map.delete(key)) return false;
    map.deadlines?.delete(key);
    if (map.size === 0) this.empty(this.slots.find());
    return true;
  }

  entries(): IterableIterator<[Key, V]> {
    return this.#map().entries();
  }

  keys(): IterableIterator<Key> {
    return this.#map().keys();
  }

  values(): IterableIterator<V> {
    return this.#map().values();
  }

  [Symbol.iterator](): Iterator<[Key, V]> {
    return this.entries();
  }

  protected restoreItem(entry: unknown, deadline: number): void {
    this.#write(...(entry as [Key, V]), deadline);
  }

  protected itemsOf(map: MapCell<V>): unknown[] {
    return map.deadlines?.list().map(({ key }) => [key, map.get(key)]) ?? [...map.entries()];
  }

  protected deadlinesOf(map: MapCell<V>): number[] {
    return map.deadlines!.list().map(({ deadline }) => deadline);
  }

  protected trim(map: MapCell<V>, now: number): number | undefined {
    const deadlines = map.deadlines!;
    for (let { first } = deadlines; first && first.deadline <= now; { first } = deadlines) {
      deadlines.delete(first.key);
      map.delete(first.key);
    }
    return deadlines.first?.deadline;
  }

  #map(): MapCell<V> {
    return this.read() ?? NOTHING;
  }

  #write(key: Key, value: V, deadline: number): void {
    const known = this.read();
    const map = known ?? new MapCell<V>();
    map.set(key, value);
    if (known === undefined) this.fill(map, deadline);
    if (this.ttlMs !== 0) (map.deadlines ??= new Deadlines()).set(key, deadline);
  }
}
