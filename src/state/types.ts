import type { Key } from '../core/key.js';

export interface StateOptions {
  /** A value, list item or map entry expires this long after it was last written, by the clock. */
  readonly ttlMs?: number;
}

export interface ValueState<T> {
  get(): T | undefined;
  /** Setting `undefined` clears it. */
  set(value: T | undefined): void;
  clear(): void;
}

export interface ListState<T> extends Iterable<T> {
  readonly length: number;
  /** The items, oldest first, in a new array. */
  get(): T[];
  add(item: T): void;
  addAll(items: Iterable<T>): void;
  /** Replaces all the items. */
  update(items: Iterable<T>): void;
  clear(): void;
}

/** Its keys are those that `keyBy` takes, and are compared by value. */
export interface MapState<K extends Key, V> extends Iterable<[K, V]> {
  readonly size: number;
  get(key: K): V | undefined;
  has(key: K): boolean;
  entries(): IterableIterator<[K, V]>;
  keys(): IterableIterator<K>;
  values(): IterableIterator<V>;
  set(key: K, value: V): void;
  /** Returns whether the key was there. */
  delete(key: K): boolean;
  clear(): void;
}

/** The current key's timers. It has at most one for each time. */
export interface Timers {
  register(timeMs: number): void;
  delete(timeMs: number): void;
}

export type TimeDomain = 'event' | 'clock';
