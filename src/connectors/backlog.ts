import { ByteQueue } from '../core/byte-queue.js';
import type { ClassTable } from '../records/classes.js';
import { pack, unpack } from '../records/packing.js';

const BATCH_RECORDS = 256;
const MEMORY_BYTES = 1 << 24;

/** Records that wait for a sink's promise, first in, first out. Past a limit they wait on disk. */
export class Backlog {
  size = 0;
  readonly #classes: ClassTable;
  readonly #packed = new ByteQueue(MEMORY_BYTES);
  /** Each is the next of `#packed`, or a batch with a record that cannot be serialised. */
  readonly #batches: (unknown[] | 'packed')[] = [];
  /** Reversed. */
  #oldest: unknown[] = [];
  #newest: unknown[] = [];

  constructor(classes: ClassTable) {
    this.#classes = classes;
  }

  add(record: unknown): void {
    this.size++;
    if (this.#newest.push(record) < BATCH_RECORDS) return;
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
    if (this.#oldest.length === 0) {
      const batch = this.#batches.shift() ?? this.#newest.splice(0);
      const records = batch === 'packed' ? unpack(this.#packed.shift(), this.#classes) : batch;
      this.#oldest = (records as unknown[]).reverse();
    }
    this.size--;
    return this.#oldest.pop();
  }

  close(): void {
    this.#packed.clear();
  }
}
