import { ByteQueue } from '../core/byte-queue.js';
import { Attention, OwnTime, type Push, type Time } from '../core/flow.js';
import type { ClassTable } from '../records/classes.js';
import { pack, unpack } from '../records/packing.js';
import type { SubtaskPart } from '../state/saved-state.js';

/** Records stay in memory until they have taken this many words of a ring. */
const BATCH_WORDS = 1 << 18;

/** Whether this subtask takes a record that subtask `savedBy` of `savedCount` had saved. */
export type Share = (record: unknown, savedBy: number, savedCount: number) => boolean;

/** Keeps the records of an input that may not be read yet, on disk once there are many. */
export class Spool implements SubtaskPart {
  readonly kind = 'subtask';
  readonly #classes: ClassTable;
  readonly #isOwn: Share;
  readonly #time = new OwnTime();
  /** A batch holds each record, followed by the two numbers of its time. */
  #filling: unknown[] = [];
  #fillingWords = 0;
  readonly #batches = new ByteQueue(0);
  #draining: unknown[] = [];
  #next = 0;

  constructor(classes: ClassTable, isOwn: Share) {
    this.#classes = classes;
    this.#isOwn = isOwn;
  }

  get isEmpty(): boolean {
    return this.#next === this.#draining.length && this.#batches.bytes + this.#filling.length === 0;
  }

  add(record: unknown, { timestamp, watermark }: Time): void {
    this.#filling.push(record, timestamp, watermark);
  }

  /** Told how much of a ring the latest records took. */
  grew(words: number): void {
    if ((this.#fillingWords += words) < BATCH_WORDS || this.#filling.length === 0) return;
    this.#batches.push(pack(this.#filling.splice(0), this.#classes));
    this.#fillingWords = 0;
  }

  /** Pushes the oldest records, as `Source.poll` does. */
  replay(push: Push, budget: number, attention: Int32Array): number {
    if (this.#next === this.#draining.length) {
      const batches = this.#batches;
      this.#draining = batches.bytes > 0 ? this.#unpack(batches.shift()) : this.#filling.splice(0);
      this.#next = 0;
    }
    const entries = this.#draining;
    let count = 0;
    while (count < budget && this.#next < entries.length) {
      const at = (this.#next += 3) - 3;
      push(entries[at], this.#time.set(entries[at + 1] as number, entries[at + 2] as number));
      count++;
      if (attention[Attention.EndTurn] !== 0) break;
    }
    return count;
  }

  save(): unknown[][] | undefined {
    if (this.isEmpty) return undefined;
    const packed = Array.from(this.#batches.peek(), (bytes) => this.#unpack(bytes));
    return [this.#draining.slice(this.#next), ...packed, this.#filling];
  }

  restore(saved: readonly unknown[]): void {
    (saved as (unknown[][] | undefined)[]).forEach((batches = [], savedBy) => {
      for (const batch of batches) {
        for (let at = 0; at < batch.length; at += 3) {
          if (!this.#isOwn(batch[at], savedBy, saved.length)) continue;
          this.#filling.push(batch[at], batch[at + 1], batch[at + 2]);
        }
        this.grew(BATCH_WORDS);
      }
    });
  }

  /** Drops what is left, which nobody wants, so that no checkpoint tries to save it. */
  close(): void {
    this.#batches.clear();
    this.#draining = [];
    this.#filling = [];
    this.#next = 0;
  }

  #unpack(bytes: Uint8Array): unknown[] {
    return unpack(bytes, this.#classes) as unknown[];
  }
}
