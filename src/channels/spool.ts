import { Attention, type Push, type Time } from '../core/flow.js';
import type { ClassTable } from '../records/classes.js';
import { type Batch, RecordQueue } from '../records/record-queue.js';
import type { SubtaskPart } from '../state/saved-state.js';

/** Records stay in memory until they have taken this many words of a ring. */
const BATCH_WORDS = 1 << 18;

/** Whether this subtask takes a record that subtask `savedBy` of `savedCount` had saved. */
export type Share = (record: unknown, savedBy: number, savedCount: number) => boolean;

/** Keeps the records of an input that may not be read yet, on disk once there are many. */
export class Spool implements SubtaskPart {
  readonly kind = 'subtask';
  readonly #queue: RecordQueue;
  readonly #isOwn: Share;
  #unpackedWords = 0;

  constructor(classes: ClassTable, isOwn: Share) {
    this.#queue = new RecordQueue(classes, 0);
    this.#isOwn = isOwn;
  }

  get isEmpty(): boolean {
    return this.#queue.size === 0;
  }

  add(record: unknown, time: Time): void {
    this.#queue.add(record, time);
  }

  /** Told how much of a ring the latest records took. */
  grew(words: number): void {
    if ((this.#unpackedWords += words) < BATCH_WORDS) return;
    this.#queue.pack();
    this.#unpackedWords = 0;
  }

  /** Pushes the oldest records, as `Source.poll` does. */
  replay(push: Push, budget: number, attention: Int32Array): number {
    const queue = this.#queue;
    let count = 0;
    while (count < budget && queue.size > 0) {
      push(queue.take(), queue.time);
      count++;
      if (attention[Attention.EndTurn] !== 0) break;
    }
    return count;
  }

  save(): Batch[] | undefined {
    return this.isEmpty ? undefined : this.#queue.peek();
  }

  restore(saved: readonly unknown[]): void {
    (saved as (Batch[] | undefined)[]).forEach((batches = [], savedBy) => {
      for (const batch of batches) {
        for (let at = 0; at < batch.length; at += 3) {
          const time = { timestamp: batch[at + 1], watermark: batch[at + 2] } as Time;
          if (this.#isOwn(batch[at], savedBy, saved.length)) this.add(batch[at], time);
        }
        this.#queue.pack();
      }
    });
  }

  /** Drops what is left, which nobody wants, so that no checkpoint tries to save it. */
  close(): void {
    this.#queue.clear();
  }
}
