import { ByteQueue } from '../core/byte-queue.js';
import { OwnTime, type Time } from '../core/flow.js';
import type { ClassTable } from './classes.js';
import { pack, unpack } from './packing.js';

/** Each record, followed by the two numbers of its time. Checkpoints hold batches in this form. */
export type Batch = unknown[];

/** Records with their times, first in, first out. Packed ones go to disk past `memoryBytes`. */
export class RecordQueue {
  size = 0;
  /** That of the record taken last. */
  readonly time = new OwnTime();
  readonly #classes: ClassTable;
  readonly #packed: ByteQueue;
  /** Each is the next of `#packed`, or a batch with a record that cannot be serialised. */
  #batches: (Batch | 'packed')[] = [];
  #newest: Batch = [];
  #oldest: Batch = [];
  #next = 0;

  constructor(classes: ClassTable, memoryBytes: number) {
    this.#classes = classes;
    this.#packed = new ByteQueue(memoryBytes);
  }

  /** Returns how many records wait for `pack`. */
  add(record: unknown, { timestamp, watermark }: Time): number {
    this.size++;
    return this.#newest.push(record, timestamp, watermark) / 3;
  }

  pack(): void {
    if (this.#newest.length === 0) return;
    const batch = this.#newest.splice(0);
    let bytes: Uint8Array;
    try {
      bytes = pack(batch, this.#classes);
    } catch {
      return void this.#batches.push(batch);
    }
    this.#packed.push(bytes);
    this.#batches.push('packed');
  }

  /** It must not be empty. */
  take(): unknown {
    if (this.#next === this.#oldest.length) {
      const batch = this.#batches.shift() ?? this.#newest.splice(0);
      this.#oldest = batch === 'packed' ? this.#unpack(this.#packed.shift()) : batch;
      this.#next = 0;
    }
    const at = (this.#next += 3) - 3;
    this.size--;
    this.time.set(this.#oldest[at + 1] as number, this.#oldest[at + 2] as number);
    return this.#oldest[at];
  }

  /** Gives every record, and removes none. */
  peek(): Batch[] {
    const packed = this.#packed.peek();
    const middle = this.#batches.map((batch) =>
      batch === 'packed' ? this.#unpack(packed.next().value) : batch,
    );
    return [this.#oldest.slice(this.#next), ...middle, this.#newest];
  }

  clear(): void {
    this.#packed.clear();
    this.#batches = [];
    this.#oldest = [];
    this.#newest = [];
    this.size = this.#next = 0;
  }

  #unpack(bytes: Uint8Array): Batch {
    return unpack(bytes, this.#classes) as Batch;
  }
}
