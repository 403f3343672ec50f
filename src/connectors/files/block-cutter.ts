/** The longest record, with its line break, that a file may hold. */
export const MAX_RECORD_BYTES = 256 * 1024 * 1024;

/** Where a cutter gets its bytes. */
export interface ByteSource {
  /** Copies bytes from `position` on to the start of `target`. Returns how many: 0 at the end. */
  read(target: Buffer, position: number): number;
}

/**
 * A format's rule for cutting. `bytes` start at a record, and more may follow them. Returns the
 * position after the last record that is sure to be whole, or 0 if there is none.
 */
export type LastBoundary = (bytes: Buffer) => number;

/**
 * Cuts bytes into blocks of whole records. Where a block ends depends only on where it starts and
 * on the bytes, never on who reads it or how the reads fall.
 */
export class BlockCutter {
  readonly #source: ByteSource;
  readonly #lastBoundary: LastBoundary;
  readonly #blockBytes: number;
  #buffer: Buffer;
  /** Bytes read beyond the last block, with which the next one starts. */
  #rest: Buffer;
  #restOffset = 0;

  constructor(source: ByteSource, lastBoundary: LastBoundary, blockBytes: number) {
    this.#source = source;
    this.#lastBoundary = lastBoundary;
    this.#blockBytes = blockBytes;
    this.#buffer = Buffer.allocUnsafe(blockBytes);
    this.#rest = this.#buffer.subarray(0, 0);
  }

  /**
   * Returns the block that starts at `offset`, good until the next call. It is empty at the end of
   * the bytes, and undefined if its first record is too long.
   */
  cut(offset: number): Buffer | undefined {
    let size = this.#blockBytes;
    let filled = offset === this.#restOffset ? this.#rest.copy(this.#buffer, 0, 0, size) : 0;
    for (;;) {
      const window = this.#window(size, filled);
      filled = this.#fill(window, filled, offset);
      const end = filled < size ? filled : this.#lastBoundary(window);
      if (end > 0 || filled === 0) {
        this.#rest = window.subarray(end, filled);
        this.#restOffset = offset + end;
        return window.subarray(0, end);
      }
      if (size >= MAX_RECORD_BYTES) return undefined;
      // Doubling keeps the cost of a long record linear.
      size = Math.min(2 * size, MAX_RECORD_BYTES);
    }
  }

  #window(size: number, keptBytes: number): Buffer {
    if (size > this.#buffer.length) {
      // Room to spare costs nothing until it is written to, and saves most of the copying.
      const wider = Buffer.allocUnsafe(Math.min(16 * size, MAX_RECORD_BYTES));
      this.#buffer.copy(wider, 0, 0, keptBytes);
      this.#buffer = wider;
    }
    return this.#buffer.subarray(0, size);
  }

  #fill(window: Buffer, from: number, offset: number): number {
    let filled = from;
    while (filled < window.length) {
      const count = this.#source.read(window.subarray(filled), offset + filled);
      if (count === 0) break;
      filled += count;
    }
    return filled;
  }
}
