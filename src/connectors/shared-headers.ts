import { SharedLock } from '../core/shared-lock.js';
import { sparseBuffer } from '../core/sparse-buffer.js';

const WORD_BYTES = 8;
/** Pages that are never written cost no memory. */
const NAME_BYTES = 1 << 20;

/** Lists of column names, for all threads to see. They are only ever added to. */
export class SharedHeaders {
  readonly #lock: SharedLock;
  readonly #length: Int32Array;
  /** A line of JSON for each list. */
  readonly #lines: Buffer;

  static allocate(): SharedArrayBuffer {
    return sparseBuffer(WORD_BYTES + NAME_BYTES);
  }

  constructor(buffer: SharedArrayBuffer) {
    this.#lock = new SharedLock(new Int32Array(buffer, 0, 1));
    this.#length = new Int32Array(buffer, 4, 1);
    this.#lines = Buffer.from(buffer, WORD_BYTES, NAME_BYTES);
  }

  get all(): string[][] {
    const lines = this.#lines.toString('utf8', 0, Atomics.load(this.#length, 0)).split('\n');
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  /** Adds a list that is new, if there is room. Returns whether it became the first. */
  add(names: readonly string[]): boolean {
    const line = Buffer.from(`${JSON.stringify(names)}\n`);
    this.#lock.acquire(1);
    const length = this.#length[0];
    const adds =
      length + line.length <= NAME_BYTES && !this.#lines.subarray(0, length).includes(line);
    if (adds) Atomics.store(this.#length, 0, length + line.copy(this.#lines, length));
    this.#lock.release();
    return adds && length === 0;
  }
}
