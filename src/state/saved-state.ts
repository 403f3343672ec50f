import type { Key } from '../core/key.js';

// How an operator hands its state to a checkpoint, and gets it back, perhaps at another parallelism.
// What is saved must be data that could cross threads. It is serialised before the next record
// comes, so it need not be copied. Restoring comes before `open`.

/** State that follows its keys. A key may have any number of entries, which keep their order. */
export interface KeyedPart {
  readonly kind: 'keyed';
  save(add: (key: Key, entry: unknown) => void): void;
  restore(key: Key, entry: unknown): void;
  /** How many entries it holds, roughly. Must be cheap. */
  size(): number;
}

/** State that belongs to a subtask. */
export interface SubtaskPart {
  readonly kind: 'subtask';
  /** `undefined` stands for no state. */
  save(): unknown;
  /** Gets what all the old subtasks saved, by index, and takes its share. */
  restore(saved: readonly unknown[]): void;
  size?(): number;
}

export type SavedState = KeyedPart | SubtaskPart;
