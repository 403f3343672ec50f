import type { Key } from '../core/key.js';
import { hashText } from '../partitioning/key-hash.js';

export { hashText };

/** A kind of record that the benchmarks send. To add one, add it to `shapes`. */
export interface Shape<T = unknown, K extends Key = Key> {
  make(index: number): T;
  keyOf(record: T): K;
  /** Java's `hashCode` of the key, so that a custom partitioner routes as it would in Flink. */
  hashOf(key: K): number;
  /** A cheap 32-bit integer that depends on every field. Receivers add these up. */
  digest(record: T): number;
}

export interface Event {
  id: number;
  user: string;
  amount: number;
  ts: number;
}

// An enum is inlined. The bundler turns a constant into a variable, and dividing by one is slower.
const enum Words {
  Count = 10_000,
}
const WORDS = Array.from({ length: Words.Count }, (_, k) => `word-${k}`);

// Reducing first keeps the product a small integer; past 2^31, `%` is a slow floating-point call.
export const word = (index: number): string => WORDS[((index % Words.Count) * 7919) % Words.Count];

export const digestText = (text: string): number => text.length + text.charCodeAt(text.length - 1);

export const shapes = {
  number: {
    make: (index) => index,
    keyOf: (n) => n,
    hashOf: (n) => n ^ (n / 2 ** 32),
    digest: (n) => n | 0,
  } satisfies Shape<number, number>,

  string: {
    make: word,
    keyOf: (text) => text,
    hashOf: hashText,
    digest: digestText,
  } satisfies Shape<string, string>,

  event: {
    make: (index): Event => ({
      id: index,
      user: word(index),
      amount: (index % 1000) + 0.5,
      ts: 1_700_000_000_000 + Math.floor(index / 100),
    }),
    keyOf: (event) => event.user,
    hashOf: hashText,
    digest: (event) => (event.id + digestText(event.user) + event.amount * 2 + event.ts) | 0,
  } satisfies Shape<Event, string>,
};

export type ShapeName = keyof typeof shapes;
export const shapeNames = Object.keys(shapes) as ShapeName[];

/** The function that the `custom` strategy is measured with. */
export function partitionByHash({ hashOf }: Shape) {
  return (key: Key, count: number): number => (hashOf(key) & 0x7fffffff) % count;
}
