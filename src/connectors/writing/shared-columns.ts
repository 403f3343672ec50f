import { SharedLock } from '../../core/shared-lock.js';
import { sparseBuffer } from '../../core/sparse-buffer.js';

const WORD_BYTES = 8;
/** Pages that are never written cost no memory. */
const NAME_BYTES = 1 << 20;

/** The columns that the first record gave, whichever subtask saw it. */
export class SharedColumns {
  readonly #lock: SharedLock;
  readonly #length: Int32Array;
  readonly #json: Buffer;

  static allocate(): SharedArrayBuffer {
    return sparseBuffer(WORD_BYTES + NAME_BYTES);
  }

  constructor(buffer: SharedArrayBuffer) {
    this.#lock = new SharedLock(new Int32Array(buffer, 0, 1));
    this.#length = new Int32Array(buffer, 4, 1);
    this.#json = Buffer.from(buffer, WORD_BYTES, NAME_BYTES);
  }

  get names(): string[] | undefined {
    const length = Atomics.load(this.#length, 0);
    return length === 0 ? undefined : JSON.parse(this.#json.toString('utf8', 0, length));
  }

  /** Returns whether these names stand, as they do unless others were offered first. */
  offer(names: readonly string[]): boolean {
    const json = Buffer.from(JSON.stringify(names));
    if (json.length > NAME_BYTES) {
      throw new RangeError("The first record's field names exceed 1 MB. List them in columns.");
    }
    this.#lock.acquire(1);
    const isFirst = this.#length[0] === 0;
    if (isFirst) Atomics.store(this.#length, 0, json.copy(this.#json));
    this.#lock.release();
    return isFirst;
  }
}
